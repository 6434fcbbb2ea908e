//! The evidence chain: a route, a provenance or what rests on a record, as steps in lanes.

use std::ops::Range;

use hashbrown::HashMap;
use renderdag::{Ancestor, GraphRowRenderer, Renderer};

use super::summary::Tone;
use super::walk::{self, Bounds, Reach, Steps};
use crate::cap::{Primitive, Role, names, text};
use crate::model::graph::Buckets;
use crate::model::{Integrity, Record, RecordKey};

/// This many like siblings fold into one step.
const FOLD_FROM: usize = 3;
/// Up to this many assessments each keep their own branch.
const SEPARATE_ASSESSMENTS: usize = 24;
/// A link to a step further down than this is not drawn, which bounds the number of lanes.
const REACH: usize = u128::BITS as usize;

/// Which way a chain runs from its record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// To where it came from: a claim's route, or any other record's provenance.
    Upstream,
    /// To what rests on it.
    Downstream,
}

/// One row of a chain.
pub struct Step {
    /// One record, or like siblings.
    pub records: Vec<RecordKey>,
    /// The later steps that it leads to, but for those that another of them leads to anyway.
    pub next: Vec<usize>,
}

/// The steps from a record, each before those that it leads to. Agents come last.
pub struct Chain {
    /// The steps.
    pub steps: Vec<Step>,
}

impl Chain {
    /// The chain of `start`.
    pub fn new(start: Record<'_>, direction: Direction) -> Self {
        let (set, bounds, start) = (start.set(), Bounds::default(), start.first_copy());
        let reach = match direction {
            Direction::Upstream if start.is(Role::Claim) => walk::route(set, &[start], &bounds),
            Direction::Upstream => walk::provenance(set, &[start], &bounds),
            Direction::Downstream => walk::dependants(set, &[start], &bounds),
        };
        let edges = edges(&reach, direction);
        let (groups, group_of) = fold(&reach, &edges);
        let between = edges.iter().map(|&(from, to)| (group_of[from as usize], group_of[to as usize]));
        let mut between: Vec<_> = between.filter(|(from, to)| from != to).collect();
        between.sort_unstable();
        between.dedup();

        let next = Buckets::new(groups.len(), between.iter().copied());
        let mut order = topological(groups.len(), &between);
        order.sort_by_key(|&group| {
            group > 0 && reach.records[groups[group as usize][0]].primitive() == Some(Primitive::Agent)
        });
        let mut row_of = vec![0; groups.len()];
        for (row, &group) in order.iter().enumerate() {
            row_of[group as usize] = row;
        }
        let step = |&group: &u32| {
            let mut records: Vec<_> = groups[group as usize].iter().map(|&index| reach.records[index]).collect();
            records.sort_by_key(|record| record.label());
            Step {
                records: records.into_iter().map(Record::key).collect(),
                next: next.get(group).iter().map(|&to| row_of[to as usize]).collect(),
            }
        };
        let mut chain = Self { steps: order.iter().map(step).collect() };
        chain.drop_implied_links();
        chain
    }

    /// Every record, in the order of the steps.
    pub fn records(&self) -> impl Iterator<Item = RecordKey> + Clone {
        self.steps.iter().flat_map(|step| step.records.iter().copied())
    }

    /// A transitive reduction within the next [`REACH`] rows, one bit a row.
    fn drop_implied_links(&mut self) {
        let mut reachable = vec![0u128; self.steps.len()];
        for (row, step) in self.steps.iter_mut().enumerate().rev() {
            step.next.retain(|&to| to > row && to - row < REACH);
            step.next.sort_unstable();
            let mut reached = 0;
            step.next.retain(|&to| {
                let implied = reached >> (to - row) & 1 == 1;
                reached |= (reachable[to] | 1) << (to - row);
                !implied
            });
            reachable[row] = reached;
        }
    }

    /// The lanes beside each of some steps: the line with its dot, then any that join or part.
    /// The dot is hollow where a lane ends.
    pub fn lanes(&self, rows: Range<usize>) -> Vec<Vec<String>> {
        let mut renderer = GraphRowRenderer::new().output().with_min_row_height(1).build_box_drawing();
        let draw = |row: usize| {
            let next = self.steps[row].next.iter().map(|&to| Ancestor::Parent(to)).collect();
            let dot = if self.steps[row].next.is_empty() { "○" } else { "●" };
            let drawn = renderer.next_row(row, next, dot.into(), String::new());
            drawn.lines().map(|line| line.trim_end().to_owned()).filter(|line| !line.is_empty()).collect()
        };
        rows.map(draw).collect()
    }
}

/// The links between reached records, by position, from each to those that it leads to.
fn edges(reach: &Reach<'_>, direction: Direction) -> Vec<(u32, u32)> {
    let (mut edges, mut steps) = (Vec::new(), Steps::new());
    for (from, &record) in reach.records.iter().enumerate() {
        if direction == Direction::Downstream {
            walk::downstream(record, &mut steps);
        } else {
            if from == 0 && record.is(Role::Claim) {
                walk::bearing_on(record, &mut steps);
            }
            walk::upstream(record, &mut steps);
            walk::planned_parts(record, &mut steps);
        }
        // Who answers for a step is said on the step. As lanes it would tangle them all.
        steps.retain(|(_, to)| to.primitive() != Some(Primitive::Agent));
        // Siblings follow in a fixed order, so that a chain reads the same however it was packed.
        steps.sort_by_key(|(_, to)| (to.role().is_none(), to.role(), to.member(), to.conclusion(), to.id()));
        let reached = steps.drain(..).filter_map(|(_, to)| reach.position(to.key()));
        edges.extend(reached.filter(|&to| to != 0 && to != from).map(|to| (from as u32, to as u32)));
    }
    edges
}

/// Groups records that have one role and are reached from the same groups.
fn fold(reach: &Reach<'_>, edges: &[(u32, u32)]) -> (Vec<Vec<usize>>, Vec<u32>) {
    let count = reach.records.len();
    let sources = Buckets::new(count, edges.iter().map(|&(from, to)| (to, from)));
    let few_assessments =
        reach.records.iter().filter(|record| record.is(Role::Assessment)).count() <= SEPARATE_ASSESSMENTS;
    let (mut kinds, mut kind_of, mut by_kind) = (HashMap::new(), vec![usize::MAX; count], Vec::<Vec<usize>>::new());
    for index in topological(count, edges) {
        let record = reach.records[index as usize];
        let mut from: Vec<_> = sources.get(index).iter().map(|&source| kind_of[source as usize]).collect();
        from.sort_unstable();
        from.dedup();
        let apart = index == 0
            || few_assessments && (record.is(Role::Assessment) || record.primitive() == Some(Primitive::Agent));
        let likeness =
            (apart.then_some(index), record.role_name(), record.integrity(), record.basis(), record.status(), from);
        let kind = *kinds.entry(likeness).or_insert(by_kind.len());
        by_kind.resize(by_kind.len().max(kind + 1), Vec::new());
        by_kind[kind].push(index as usize);
        kind_of[index as usize] = kind;
    }
    let split = |members: Vec<usize>| {
        if members.len() >= FOLD_FROM { vec![members] } else { members.into_iter().map(|it| vec![it]).collect() }
    };
    let groups: Vec<Vec<usize>> = by_kind.into_iter().flat_map(split).collect();
    let mut group_of = vec![0; count];
    for (group, members) in groups.iter().enumerate() {
        for &member in members.iter() {
            group_of[member] = group as u32;
        }
    }
    (groups, group_of)
}

/// Every node after those that lead to it, depth first. A cycle is entered at its lowest node.
fn topological(count: usize, edges: &[(u32, u32)]) -> Vec<u32> {
    let next = Buckets::new(count, edges.iter().copied());
    let mut waiting = vec![0u32; count];
    for &(_, to) in edges.iter() {
        waiting[to as usize] += 1;
    }
    let (mut order, mut placed, mut ready) = (Vec::with_capacity(count), vec![false; count], Vec::new());
    for entry in 0..count as u32 {
        ready.push(entry);
        while let Some(node) = ready.pop() {
            if std::mem::replace(&mut placed[node as usize], true) {
                continue;
            }
            order.push(node);
            for &to in next.get(node).iter().rev() {
                waiting[to as usize] -= 1;
                ready.extend((waiting[to as usize] == 0).then_some(to));
            }
        }
    }
    order
}

/// A step in a line: its kind, and what it is or how its like siblings came out.
pub fn caption(records: &[Record<'_>]) -> (String, String) {
    let [first, rest @ ..] = records else { return Default::default() };
    let kind = match first.role_name() {
        "measurement-assessment" => "judgment",
        "observation-specification" => "planned output",
        "procedure-step" => "step",
        other => other,
    };
    if rest.is_empty() {
        return (kind.into(), first.label().into());
    }
    let mut conclusions = std::collections::BTreeMap::new();
    for it in records.iter().filter_map(|it| it.conclusion()) {
        *conclusions.entry(it).or_insert(0usize) += 1;
    }
    let outcome = text::join(conclusions.into_iter().map(|(conclusion, count)| format!("{count} {conclusion}")), ", ");
    let examples = || format!("{} … {}", text::clip(&first.label(), 60), text::clip(&records[rest.len()].label(), 60));
    (text::count(records.len(), kind), if outcome.is_empty() { examples() } else { outcome })
}

/// What a reviewer asks of any step.
pub struct Facts {
    /// When it happened or was made, by its own account.
    pub when: Option<String>,
    /// Who answers for it.
    pub who: Vec<String>,
    /// On what basis it is known.
    pub basis: String,
    /// Whether the bytes that it names are verified; `None` if it names none.
    pub bytes: Option<(Tone, String)>,
}

impl Facts {
    /// The facts about `record`.
    pub fn of(record: Record<'_>) -> Self {
        let times = [names::STARTED_AT, "occurredAt", "observedAt", "createdAt", names::ENDED_AT];
        let mut agents = record.agents();
        if agents.is_empty() {
            agents = record.subjects(crate::cap::Predicate::Generated).into_iter().flat_map(Record::agents).collect();
        }
        let basis = match record.basis() {
            _ if record.integrity() == Integrity::External => "unknown: it is in an artifact that is not open".into(),
            // The helper that writes a step log is under the control of the Agent that it reports on.
            _ if record.role_name() == "execution-step" => "declared: a helper's step log, not an observation".into(),
            Some(basis) => {
                let parser = record.read(|root| {
                    let method = root.get("method")?;
                    Some(format!(
                        " by parser {} {}",
                        method.text("parser")?,
                        method.get("version").map(|it| it.display()).unwrap_or_default()
                    ))
                });
                format!("{basis}{}", parser.unwrap_or_default().trim_end())
            }
            None if record.is_not_yet_generated() => "planned, not yet generated".into(),
            None => record.field("basis").unwrap_or("the producer's word; no basis is stated".into()),
        };
        Self {
            when: record.read(|root| root.first_of(&times).map(|time| time.display().into())),
            who: agents.into_iter().map(|agent| agent.label().into()).collect(),
            basis,
            bytes: bytes(record),
        }
    }

    /// The worst that can be said of the bytes that like siblings name.
    pub fn bytes_of_all(records: &[Record<'_>]) -> Option<(Tone, String)> {
        records
            .iter()
            .filter_map(|&record| bytes(record))
            .min_by_key(|(tone, _)| (*tone == Tone::Verified, *tone != Tone::Failed))
    }
}

fn bytes(record: Record<'_>) -> Option<(Tone, String)> {
    let blobs = record.blobs();
    // "Source verified" could be read as the value being confirmed.
    let (what, good) = if record.is(Role::Observation) { ("source", "intact") } else { ("bytes", "verified") };
    if let Some(blob) = blobs.iter().find(|blob| blob.verified().is_none()) {
        return Some(((&blob.state).into(), format!("{what} {}", blob.state_word())));
    }
    match record.content_digest().filter(|&digest| record.set().blob(digest).is_none()) {
        Some(_) => Some((Tone::Unknown, "digest only, no bytes to be had".into())),
        None => (!blobs.is_empty()).then(|| (Tone::Verified, format!("{what} {good}"))),
    }
}
