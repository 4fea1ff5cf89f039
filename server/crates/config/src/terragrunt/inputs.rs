//! `inputs`, key by key where the files tell the keys, so that an edit to one reaches no other.

use hcl_deps_syntax::ExprKind;

use super::lowering::{FileIndex, Lowering, object};
use super::references::field;
use crate::model::{Expr, InputLayer};

impl Lowering<'_> {
    /// The weakest first.
    pub fn input_layers(&mut self, head: FileIndex) -> Vec<InputLayer> {
        let (family, mut layers) = (self.family(head), Vec::new());
        if self.files[head].lacks_include {
            let open = Some(Expr::call(self.files[head].top(2), "unknown", Vec::new()));
            layers.push(InputLayer { open, ..InputLayer::default() });
        }
        for (file, block) in self.written(head, "inputs") {
            let Some(written) = block.body.value("inputs") else { continue };
            let layer = self.written_out(file, written).unwrap_or_else(|| {
                let all = self.held(file, &block);
                self.layer_of(all)
            });
            layers.push(InputLayer { is_deep: family.contains(&(file, true)), ..layer });
        }
        layers
    }

    fn written_out(&mut self, file: FileIndex, inputs: &Expr) -> Option<InputLayer> {
        let ExprKind::Object(items) = &inputs.kind else { return None };
        let names: Vec<_> = items.iter().map(|it| it.0.as_text()).collect::<Option<_>>()?;
        let mut layer = InputLayer::default();
        // Of two keys the later counts, and of two locals the first.
        for (name, (key, value)) in names.into_iter().zip(items).rev() {
            let local = format!("{}inputs.{name}", self.files[file].prefix);
            layer.sure.insert(name.clone(), self.define(&local, key.at, value.clone(), Some(file)));
        }
        Some(layer)
    }

    /// For a reference to a map.
    fn layer_of(&mut self, all: Expr) -> InputLayer {
        let value = self.sure_value(&all);
        match value.entries() {
            Some(entries) => {
                let names = entries.filter_map(|(name, _)| name.shape.text());
                InputLayer {
                    sure: names.map(|it| (it.clone(), field(all.clone(), &it))).collect(),
                    ..InputLayer::default()
                }
            }
            None => InputLayer { open: Some(all), ..InputLayer::default() },
        }
    }

    /// As one map.
    pub fn all_inputs(&mut self, head: FileIndex) -> Expr {
        let at = self.files[head].top(3);
        let maps = self
            .input_layers(head)
            .into_iter()
            .map(|it| (it.open.unwrap_or_else(|| object(at, it.sure)), it.is_deep));
        let merged = maps.rev().reduce(|(strong, _), (weak, is_deep)| {
            (
                Expr::call(at, if is_deep { "deep_merge" } else { "merge" }, vec![weak, strong]),
                is_deep,
            )
        });
        merged.map_or_else(|| object(at, []), |it| it.0)
    }
}
