//! The functions on address prefixes.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::{Computed, Failure, list, require, text_of, whole_number_of, within_reach};
use crate::Value;

struct Network {
    start: u128,
    prefix: i64,
    /// 32 or 128.
    bits: i64,
}

impl Network {
    fn of(value: &Value) -> Result<Self, Failure> {
        let text = text_of(value)?;
        // The engines read more spellings than we do, such as `010.0.0.0/8`.
        let failure = if text.contains('/') { Failure::BeyondUs } else { Failure::Error };
        let network: IpNet = text.parse().map_err(|_| failure)?;
        let start = match network.network() {
            IpAddr::V4(address) => address.to_bits().into(),
            IpAddr::V6(address) => address.to_bits(),
        };
        let (prefix, bits) = (network.prefix_len().into(), network.max_prefix_len().into());
        // They print an IPv4 address within IPv6 otherwise.
        within_reach(bits == 32 || (start >> 64 != 0 && prefix > 0))?;
        Ok(Self { start, prefix, bits })
    }

    /// The number of addresses under a prefix of this length.
    fn size(&self, prefix: i64) -> u128 {
        1 << (self.bits - prefix)
    }

    fn address(&self, offset: u128) -> String {
        match self.bits {
            32 => Ipv4Addr::from_bits((self.start + offset) as u32).to_string(),
            _ => Ipv6Addr::from_bits(self.start + offset).to_string(),
        }
    }

    fn longer_prefix(&self, further_bits: &Value) -> Result<i64, Failure> {
        let further_bits = whole_number_of(further_bits)?;
        require(self.prefix + further_bits <= self.bits)?;
        within_reach((0..=32).contains(&further_bits)).map(|()| self.prefix + further_bits)
    }
}

pub(super) fn cidrhost(arguments: &[Value]) -> Computed {
    let network = Network::of(&arguments[0])?;
    let host = whole_number_of(&arguments[1])?;
    let size = network.size(network.prefix);
    let offset = if host < 0 { size.checked_add_signed(host.into()) } else { Some(host as u128) };
    Ok(Value::text(network.address(offset.filter(|&one| one < size).ok_or(Failure::Error)?)))
}

pub(super) fn cidrnetmask(arguments: &[Value]) -> Computed {
    let network = Network::of(&arguments[0])?;
    require(network.bits == 32)?;
    let mask = (network.size(0) - network.size(network.prefix)) as u32;
    Ok(Value::text(Ipv4Addr::from_bits(mask).to_string()))
}

pub(super) fn cidrsubnet(arguments: &[Value]) -> Computed {
    let network = Network::of(&arguments[0])?;
    let (prefix, number) = (network.longer_prefix(&arguments[1])?, whole_number_of(&arguments[2])?);
    within_reach(number >= 0)?;
    require(number < 1 << (prefix - network.prefix))?;
    Ok(Value::text(format!("{}/{prefix}", network.address(number as u128 * network.size(prefix)))))
}

pub(super) fn cidrsubnets(arguments: &[Value]) -> Computed {
    let network = Network::of(&arguments[0])?;
    within_reach(network.start != 0)?;
    let (mut subnets, mut used) = (Vec::new(), 0_u128);
    for further_bits in &arguments[1..] {
        let prefix = network.longer_prefix(further_bits)?;
        require(prefix > network.prefix)?;
        let offset = used.next_multiple_of(network.size(prefix));
        used = offset + network.size(prefix);
        require(used <= network.size(network.prefix))?;
        subnets.push(Value::text(format!("{}/{prefix}", network.address(offset))));
    }
    Ok(list(subnets))
}
