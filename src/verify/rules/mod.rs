//! The protocol's rules, one file a family. Those about bytes and references are in `load`.

pub(super) mod attestation;
pub(super) mod graph;
pub(super) mod policy;
pub(super) mod profile;
pub(super) mod record;
pub(super) mod set;
