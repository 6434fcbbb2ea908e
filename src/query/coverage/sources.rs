//! The one lead that needs blobs to be read: is each observed value in its raw source?

use std::io;

use hashbrown::{HashMap, HashSet};

use super::evidence::{Assessed, source_blobs};
use super::{Claim, Coverage, Lead, LeadCode};
use crate::bundle::Meter;
use crate::cap::{Basis, Digest, decimal};
use crate::model::{Quantity, Set};
use crate::query::{Mention, numbers};

/// A value to look for.
#[derive(Clone, Debug)]
pub(super) struct Wanted {
    observation: Mention,
    what: String,
    value: Quantity,
    blobs: Vec<Digest>,
}

pub(super) fn wanted(assessed: &[Assessed<'_>]) -> Vec<Wanted> {
    let (mut seen, mut texts) = (HashSet::new(), HashMap::new());
    let values = assessed.iter().flat_map(|it| &it.values).filter(|value| seen.insert(std::rc::Rc::as_ptr(value)));
    let observed = values.filter(|value| value.observation.basis() == Some(Basis::Observed));
    let want = |value: &std::rc::Rc<super::evidence::Value<'_>>| {
        let blobs: &Vec<Digest> = texts.entry(value.observation.digest()).or_insert_with(|| {
            let blobs = source_blobs(value.observation).into_iter();
            blobs
                .filter(|blob| blob.verified().is_some() && blob.descriptor.is_text())
                .map(|blob| blob.digest())
                .collect()
        });
        let what = value.id.as_ref().unwrap_or(&value.metric).clone();
        (!blobs.is_empty()).then(|| Wanted {
            observation: value.observation.into(),
            what,
            value: value.quantity.clone(),
            blobs: blobs.clone(),
        })
    };
    observed.filter_map(want).collect()
}

impl Coverage {
    /// Whether [`search_sources`] has nothing left to do.
    pub fn sources_searched(&self) -> bool {
        self.claims.iter().all(|claim| claim.wanted.is_empty())
    }

    /// Completes the leads: see [`search_sources`].
    pub fn search_sources(&mut self, set: &Set, meter: &Meter) -> io::Result<()> {
        search_sources(self.claims.iter_mut().collect(), set, meter)
    }
}

/// Streams each raw text once, and adds a lead for each observed value that is in none.
///
/// # Errors
/// When a blob can no longer be read as it was verified, or `meter` is cancelled.
pub fn search_sources(claims: Vec<&mut Claim>, set: &Set, meter: &Meter) -> io::Result<()> {
    let wanted: Vec<&Wanted> = claims.iter().flat_map(|claim| &claim.wanted).collect();
    let mut by_blob: HashMap<Digest, Vec<usize>> = HashMap::new();
    for (index, wanted) in wanted.iter().enumerate() {
        for &blob in &wanted.blobs {
            by_blob.entry(blob).or_default().push(index);
        }
    }
    let mut texts: Vec<_> =
        by_blob.into_iter().filter_map(|(blob, indices)| Some((set.blob(blob)?.verified()?, indices))).collect();
    texts.sort_by_key(|(text, _)| text.order());
    let mut found = vec![false; wanted.len()];
    for (text, mut indices) in texts {
        indices.retain(|&index| !found[index]);
        let values: Vec<_> = indices.iter().map(|&index| wanted[index].value.clone()).collect();
        for (index, sighting) in indices.into_iter().zip(numbers::find(text, &values, meter)?) {
            found[index] = sighting.is_some();
        }
    }
    let mut found = found.into_iter();
    for claim in claims {
        let absent = claim.wanted.drain(..).filter(|_| found.next() == Some(false));
        claim.leads.extend(absent.map(|Wanted { observation, what, value, .. }| {
            let message = match decimal::exact(&value.decimal) {
                Some(_) => format!("no number in its raw source rounds to {what} = {value}; it may have been derived"),
                None => format!("{what} = {value} is too large to look for in its raw source"),
            };
            Lead { code: LeadCode::ValueNotInSource, message, records: vec![observation] }
        }));
    }
    Ok(())
}
