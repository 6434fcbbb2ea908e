//! Policy commitments: a procedure commits to a private policy, and an assessment reveals it.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::json::Node;
use super::{Digest, Hasher};

/// The commitment algorithm's name.
pub const ALGORITHM: &str = "citeark-policy-commitment-v1";
/// The length of 128 bits in base64.
pub const MIN_NONCE_CHARS: usize = 22;

/// The commitment to a policy, given the RFC 8785 bytes of the nonce and of the policy.
pub fn commit(nonce: &[u8], policy: &[u8]) -> Digest {
    let mut hasher = Hasher::default();
    let algorithm = ALGORITHM.as_bytes();
    for part in [b"{\"algorithm\":\"", algorithm, b"\",\"nonce\":", nonce, b",\"policy\":", policy, b"}"] {
        hasher.update(part);
    }
    hasher.digest()
}

/// An object in an assessment that has a `nonce`.
#[derive(Clone, Copy)]
pub struct Reveal<'a> {
    /// The nonce, as written.
    pub nonce: Node<'a>,
    /// The object beside it whose key contains `policy`.
    pub policy: Option<Node<'a>>,
}

impl<'a> Reveal<'a> {
    /// The reveals in an assessment. A `nonce` inside a revealed policy is part of that policy.
    pub fn within(assessment: Node<'a>) -> Vec<Self> {
        let mut reveals: Vec<Self> = Vec::new();
        for object in assessment.objects() {
            let enclosing = reveals.last().and_then(|reveal| reveal.policy);
            if let Some(nonce) = object.get("nonce")
                && !enclosing.is_some_and(|policy| policy.contains(object.offset()))
            {
                let policy = object
                    .entries()
                    .filter(|(key, value)| value.is_object() && contains(key, "policy"))
                    .min_by_key(|(key, _)| contains(key, "commitment"));
                reveals.push(Self { nonce, policy: policy.map(|(_, value)| value) });
            }
        }
        reveals
    }

    /// The commitment that this reveal opens.
    pub fn digest(self) -> Option<Digest> {
        Some(commit(&self.nonce.canonical(), &self.policy?.canonical()))
    }

    /// The objects in the policy that pair a reported value with a criterion.
    pub fn criteria(self) -> impl Iterator<Item = Criterion<'a>> {
        self.policy.into_iter().flat_map(Node::objects).filter_map(|node| {
            let rule = node.get("criterion").filter(|rule| rule.is_object())?;
            Some(Criterion {
                measurement: node.text(super::names::MEASUREMENT_ID),
                reported: node.get("reportedValue")?,
                operator: rule.text("operator")?,
                tolerance: rule.get("value")?,
            })
        })
    }
}

/// One comparison in a revealed policy.
pub struct Criterion<'a> {
    /// The measurement that it is for.
    pub measurement: Option<Cow<'a, str>>,
    /// The target value.
    pub reported: Node<'a>,
    /// How the observed value is compared with the target.
    pub operator: Cow<'a, str>,
    /// How far it may be from it.
    pub tolerance: Node<'a>,
}

/// Whether a JSON pointer to a digest makes that digest a policy commitment.
pub fn is_commitment_pointer(pointer: &str) -> bool {
    contains(pointer, "policy") && contains(pointer, "commitment")
}

/// The distinct policy commitments in a procedure. More than one is a fault.
pub fn commitments(procedure: Node<'_>) -> BTreeSet<Digest> {
    fn collect(node: Node<'_>, policy: bool, commitment: bool, found: &mut BTreeSet<Digest>) {
        if policy && commitment {
            found.extend(node.as_digest());
        }
        for item in node.items() {
            collect(item, policy, commitment, found);
        }
        let beside_algorithm =
            node.entries().any(|(key, value)| key.eq_ignore_ascii_case("algorithm") && value.is(ALGORITHM));
        for (key, value) in node.entries() {
            found.extend(value.as_digest().filter(|_| beside_algorithm));
            let policy = policy || contains(&key, "policy");
            collect(value, policy, commitment || contains(&key, "commitment"), found);
        }
    }
    let mut found = BTreeSet::new();
    collect(procedure, false, false, &mut found);
    found
}

fn contains(key: &str, word: &str) -> bool {
    key.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
}
