//! All that is known at one moment. It never changes, so any thread may read it; what is costly
//! to work out is worked out once, on the thread that first needs it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hashbrown::HashMap;

use crate::bundle::Meter;
use crate::cap::Digest;
use crate::identity::sources::{Candidates, SameWork};
use crate::model::{Record, Set, Stage};
use crate::query::chain::{Chain, Direction};
use crate::query::compare::{Comparison, Sides};
use crate::query::coverage::{Claim, Coverage, Lead};
use crate::query::plan::Realizations;
use crate::query::search::{self, Group};
use crate::verify::{Finding, Report};

/// The open bundles.
pub struct World {
    pub lenses: Vec<Arc<Lens>>,
    /// Stops the searches of a world that has been replaced.
    meter: Meter,
}

impl World {
    /// `refresh` is called when work that was left running has something new to show.
    pub fn new(judged: Vec<(Report, Report, Option<String>)>, refresh: &Arc<dyn Fn() + Send + Sync>) -> Self {
        let meter = Meter::default();
        let lens = |(report, alone, error): (Report, _, _)| {
            Arc::new(Lens {
                title: report.set.title(0).map(|title| crate::cap::text::clip(&title, 300).into()),
                report,
                alone,
                error,
                refresh: refresh.clone(),
                meter: meter.clone(),
                cache: Cache::default(),
            })
        };
        Self { lenses: judged.into_iter().map(lens).collect(), meter }
    }

    /// The open bundle with this artifact digest.
    pub fn position(&self, artifact: Digest) -> Option<usize> {
        self.lenses.iter().position(|lens| lens.report.artifact().digest == Some(artifact))
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.meter.cancel();
    }
}

/// The world as seen from one bundle.
pub struct Lens {
    pub report: Report,
    pub title: Option<String>,
    /// The same bundle with no other beside it, as comparison needs it.
    pub alone: Report,
    /// Why it could not be read at all.
    pub error: Option<String>,
    refresh: Arc<dyn Fn() + Send + Sync>,
    meter: Meter,
    cache: Cache,
}

#[derive(Default)]
struct Cache {
    outline: OnceLock<Vec<Group>>,
    coverage: OnceLock<Arc<Covered>>,
    searched: OnceLock<Arc<Covered>>,
    findings: OnceLock<HashMap<Digest, Vec<usize>>>,
    candidates: OnceLock<Candidates>,
    realizations: OnceLock<Realizations>,
    chain: Latest<(Digest, Direction), Chain>,
    comparison: Latest<usize, Option<(Comparison, SameWork)>>,
}

/// Keeps the result for the last key that was asked for.
pub struct Latest<K, V>(Mutex<Option<(K, Pending<V>)>>);

type Pending<V> = Arc<OnceLock<Arc<V>>>;

impl<K, V> Default for Latest<K, V> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<K: PartialEq, V> Latest<K, V> {
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|(held, _)| *held != key);
        let cell = latest.get_or_insert((key, Arc::default())).1.clone();
        drop(latest);
        cell.get_or_init(|| Arc::new(make())).clone()
    }
}

/// Coverage, indexed.
pub struct Covered {
    pub coverage: Coverage,
    /// Why the raw sources could not be searched.
    pub search_error: Option<String>,
    claims: HashMap<Digest, usize>,
    /// The claim and position of each lead, by the records that cause it.
    leads: HashMap<Digest, Vec<(usize, usize)>>,
}

impl Covered {
    fn new(coverage: Coverage, search_error: Option<String>) -> Arc<Self> {
        let mut leads: HashMap<Digest, Vec<(usize, usize)>> = HashMap::new();
        for (index, claim) in coverage.claims.iter().enumerate() {
            for (position, lead) in claim.leads.iter().enumerate() {
                for record in &lead.records {
                    leads.entry(record.digest).or_default().push((index, position));
                }
            }
        }
        let claims = coverage.claims.iter().enumerate().map(|(index, claim)| (claim.record.digest, index)).collect();
        Arc::new(Self { coverage, search_error, claims, leads })
    }

    pub fn claim(&self, digest: Digest) -> Option<&Claim> {
        self.claims.get(&digest).map(|&index| &self.coverage.claims[index])
    }

    /// The leads that a record helps to cause, each with its claim and its position there.
    pub fn leads_on(&self, record: Digest) -> impl Iterator<Item = (Digest, usize, &Lead)> {
        self.leads.get(&record).into_iter().flatten().map(|&(claim, position)| {
            let claim = &self.coverage.claims[claim];
            (claim.record.digest, position, &claim.leads[position])
        })
    }
}

impl Lens {
    pub fn set(&self) -> &Set {
        &self.report.set
    }

    pub fn is_reading(&self) -> bool {
        self.report.artifact().stage == Stage::Reading && self.error.is_none()
    }

    pub fn record(&self, digest: Digest) -> Option<Record<'_>> {
        self.set().by_digest(digest)
    }

    pub fn outline(&self) -> &[Group] {
        self.cache.outline.get_or_init(|| search::outline(self.set()))
    }

    /// Coverage at once; the leads that need blobs to be read follow with a refresh.
    pub fn coverage(self: &Arc<Self>) -> Arc<Covered> {
        let first = || {
            let covered = Covered::new(Coverage::new(self.set()), None);
            if !covered.coverage.sources_searched() && !self.is_reading() {
                let (lens, quick) = (self.clone(), covered.clone());
                super::slot::spawn(move || {
                    let mut coverage = quick.coverage.clone();
                    let error = coverage.search_sources(lens.set(), &lens.meter).err().map(|error| error.to_string());
                    lens.cache.searched.get_or_init(|| Covered::new(coverage, error));
                    (lens.refresh)();
                });
            }
            covered
        };
        self.cache.searched.get().unwrap_or_else(|| self.cache.coverage.get_or_init(first)).clone()
    }

    /// Whether raw sources are still being searched for their values.
    pub fn is_searching(&self) -> bool {
        let started = self.cache.coverage.get().is_some_and(|it| !it.coverage.sources_searched());
        started && !self.is_reading() && self.cache.searched.get().is_none()
    }

    /// The findings on a record or blob, each with its position.
    pub fn findings_on(&self, digest: Digest) -> impl Iterator<Item = (usize, &Finding)> {
        let index = self.cache.findings.get_or_init(|| {
            let mut index: HashMap<Digest, Vec<usize>> = HashMap::new();
            let located = self
                .report
                .findings
                .iter()
                .enumerate()
                .filter_map(|(position, it)| Some((it.location.digest?, position)));
            for (digest, position) in located {
                index.entry(digest).or_default().push(position);
            }
            index
        });
        index.get(&digest).into_iter().flatten().map(|&position| (position, &self.report.findings[position]))
    }

    pub fn candidates(&self) -> &Candidates {
        self.cache.candidates.get_or_init(|| Candidates::new(self.set()))
    }

    pub fn realizations(&self) -> &Realizations {
        self.cache.realizations.get_or_init(|| Realizations::new(self.set()))
    }

    pub fn chain(&self, start: Record<'_>, direction: Direction) -> Arc<Chain> {
        self.cache.chain.get((start.digest(), direction), || Chain::new(start, direction))
    }

    /// The comparison with the open bundle at `position`.
    pub fn comparison(&self, position: usize, other: &Self) -> Arc<Option<(Comparison, SameWork)>> {
        self.cache.comparison.get(position, || {
            let sets = Sides { here: &self.alone.set, there: &other.alone.set };
            let mut comparison = Comparison::new(sets, &[]).ok()?;
            comparison.diff_blobs(sets);
            Some((comparison, SameWork::between(sets.here, sets.there)))
        })
    }
}
