//! Finding leads. They follow an assessment's direct bindings only.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::evidence::{Assessed, Index, Value, source_blobs};
use super::{Cell, Lead, LeadCode, Row};
use crate::cap::{Basis, Conclusion, Digest, Predicate, Primitive, Role, Status, text};
use crate::model::{Record, distinct};
use crate::query::{Mention, compare};
use crate::verify::INDEPENDENCE;

pub(super) fn find<'a>(
    claim: Record<'a>,
    assessed: &[Assessed<'a>],
    reported: &[Rc<Value<'a>>],
    rows: &[Row],
    index: &Index<'a>,
) -> Vec<Lead> {
    let mut leads = Leads(Vec::new());
    for assessment in assessed {
        if assessment.is_decisive() {
            leads.not_observed(assessment);
            leads.failed_run(assessment);
            leads.unverified_source(assessment);
            leads.fidelity(assessment);
        }
        leads.self_assessed(assessment);
        leads.partial(assessment, reported);
        leads.target_moved(assessment, claim, reported, index);
        leads.procedure_changed(assessment);
    }
    for row in rows.iter() {
        leads.arithmetic(row);
    }
    leads.shared_run(assessed);
    leads.independence(assessed, "implementation", Role::Code);
    leads.independence(assessed, "data", Role::Dataset);
    leads.not_run(claim, assessed, index);
    leads.0.sort_by_key(|lead| lead.code);
    leads.0
}

/// The first few of `names`, and how many more there are.
pub(super) fn some_of<T: ToString>(names: impl ExactSizeIterator<Item = T>) -> String {
    const SHOWN: usize = 3;
    let more = names.len().saturating_sub(SHOWN);
    let first = text::join(names.take(SHOWN).map(|name| text::clip(&name.to_string(), 80).into_owned()), ", ");
    if more == 0 { first } else { format!("{first} and {more} more") }
}

fn name(record: Record<'_>) -> String {
    text::quoted(&record.label())
}

struct Leads(Vec<Lead>);

impl Leads {
    fn add<'a>(&mut self, code: LeadCode, message: String, records: impl IntoIterator<Item = Record<'a>>) {
        self.0.push(Lead { code, message, records: records.into_iter().map(Mention::from).collect() });
    }

    fn not_observed(&mut self, it: &Assessed<'_>) {
        let observed = |record: &Record<'_>| record.is(Role::Observation) && record.basis() == Some(Basis::Observed);
        if !it.evidence.is_empty() && !it.evidence.iter().any(observed) {
            let kinds = distinct(it.evidence.iter().map(|record| match record.basis() {
                Some(basis) => basis.as_str(),
                None if record.is_available() => "no observation",
                None => "unavailable",
            }));
            let message = format!("{} has no observed evidence: it is {}", name(it.record), kinds.join(" or "));
            self.add(LeadCode::NotObserved, message, [it.record].into_iter().chain(it.evidence.iter().copied()));
        }
    }

    fn failed_run(&mut self, it: &Assessed<'_>) {
        let producers = it.evidence.iter().flat_map(|record| record.subjects(Predicate::Generated));
        let bound = it
            .executions
            .iter()
            .chain(&it.evidence)
            .copied()
            .filter(|record| record.primitive() == Some(Primitive::Activity));
        for run in distinct(bound.chain(producers)) {
            if let Some(status) = run.status().filter(|&status| status != Status::Succeeded) {
                self.add(
                    LeadCode::FailedRun,
                    format!("{} rests on {}, whose status is {status}", name(it.record), name(run)),
                    [run, it.record],
                );
            }
        }
    }

    fn self_assessed(&mut self, it: &Assessed<'_>) {
        for &run in &it.executions {
            if let Some(&agent) =
                it.assessors.iter().find(|assessor| run.agents().iter().any(|agent| agent.id() == assessor.id()))
            {
                self.add(
                    LeadCode::SelfAssessed,
                    format!("{} both performed {} and assessed it", name(agent), name(run)),
                    [it.record, run, agent],
                );
            }
        }
    }

    fn unverified_source<'a>(&mut self, it: &Assessed<'a>) {
        let mut by_cause: BTreeMap<String, Vec<Record<'a>>> = BTreeMap::new();
        for &record in &it.evidence {
            let cause = if !record.is_available() {
                Some(format!("the record is {}", record.integrity()))
            } else if record.basis() == Some(Basis::Observed) {
                let blobs = source_blobs(record);
                let unverified = blobs.iter().find(|blob| blob.verified().is_none());
                let cause = unverified
                    .map(|blob| format!("the raw source, blob {}, is {}", blob.digest().short(), blob.state_word()));
                cause.or(blobs.is_empty().then(|| "no raw source is named".into()))
            } else {
                None
            };
            if let Some(cause) = cause {
                by_cause.entry(cause).or_default().push(record);
            }
        }
        for (cause, records) in by_cause {
            let message = format!("for {}, {cause}", some_of(records.iter().map(|&record| name(record))));
            self.add(LeadCode::UnverifiedSource, message, records.into_iter().chain([it.record]));
        }
    }

    fn partial(&mut self, it: &Assessed<'_>, reported: &[Rc<Value<'_>>]) {
        if it.record.conclusion() != Some(Conclusion::Supports) {
            return;
        }
        let lone = it.lone_criterion().and_then(|criterion| criterion.measurement.as_ref());
        let measured: HashSet<_> = it.values.iter().filter_map(|value| value.id.as_ref()).chain(lone).collect();
        // Without an ID a value can only be the answer where there is one question.
        let answered = |value: &Value<'_>| {
            let may_answer = |found: &Rc<Value<'_>>| found.id.is_none() || found.metric == value.metric;
            value
                .id
                .as_ref()
                .map_or_else(|| reported.len() == 1 && it.values.iter().any(may_answer), |id| measured.contains(id))
        };
        let unmeasured: Vec<_> = reported
            .iter()
            .filter(|value| !answered(value))
            .map(|value| value.id.as_ref().unwrap_or(&value.metric))
            .collect();
        if !unmeasured.is_empty() {
            let message = format!(
                "{} supports the claim without a value for {}",
                name(it.record),
                some_of(unmeasured.into_iter())
            );
            self.add(LeadCode::Partial, message, [it.record]);
        }
    }

    fn arithmetic(&mut self, row: &Row) {
        let within = |cell: &Cell| cell.comparison.as_ref().and_then(|comparison| comparison.within);
        for cells in row.values.chunk_by(|a, b| a.judged_in == b.judged_in) {
            // A judgment of several values supports only if all hold, and challenges if any fails.
            let wrong = match cells[0].judgment {
                Some(Conclusion::Supports) => cells.iter().find(|cell| within(cell) == Some(false)),
                Some(Conclusion::Challenges | Conclusion::Contradicts) => {
                    cells.first().filter(|_| cells.iter().all(|cell| within(cell) == Some(true)))
                }
                _ => None,
            };
            if let Some(Cell {
                judgment: Some(judgment),
                value: Some(value),
                comparison: Some(comparison),
                judged_in,
                observation,
                ..
            }) = wrong
            {
                let what = row.id.as_ref().unwrap_or(&row.metric);
                let message = format!("{what} = {value} is {}, yet its judgment {judgment}", comparison.outcome());
                self.0.push(Lead {
                    code: LeadCode::Arithmetic,
                    message,
                    records: judged_in.iter().chain(observation).cloned().collect(),
                });
            }
        }
    }

    fn target_moved<'a>(
        &mut self,
        it: &Assessed<'a>,
        claim: Record<'a>,
        reported: &[Rc<Value<'a>>],
        index: &Index<'a>,
    ) {
        let owned: HashMap<_, _> =
            reported.iter().rev().filter_map(|value| Some((value.id.as_ref()?, value))).collect();
        for criterion in &it.criteria {
            let id =
                criterion.measurement.as_ref().or_else(|| it.lone_criterion().and(it.values[..].first()?.id.as_ref()));
            let elsewhere = |id| {
                index.values_of(id).iter().find(|value| value.reported && index.is_linked(claim, value.observation))
            };
            let declared = match (id, reported) {
                (Some(id), _) => owned.get(id).copied().or_else(|| elsewhere(id)),
                (None, [only]) if it.criteria.len() == 1 => Some(only),
                (None, _) => None,
            };
            if let Some(declared) = declared.filter(|declared| !declared.quantity.equals(&criterion.target)) {
                let what = id.unwrap_or(&declared.metric);
                let message = format!(
                    "the policy compares {what} with {}, but the source reports {}",
                    criterion.target, declared.quantity
                );
                self.add(LeadCode::TargetMoved, message, [it.record, declared.observation]);
            }
        }
    }

    fn shared_run<'a>(&mut self, assessed: &[Assessed<'a>]) {
        let mut by_run: BTreeMap<_, (Record<'a>, Vec<Record<'a>>)> = BTreeMap::new();
        for it in assessed {
            for &run in &it.executions {
                by_run.entry(run.id()).or_insert((run, Vec::new())).1.push(it.record);
            }
        }
        for (run, assessments) in by_run.into_values().filter(|(_, assessments)| assessments.len() > 1) {
            let message = format!("{} assessments bind {}, which is one run", assessments.len(), name(run));
            self.add(LeadCode::SharedRun, message, [run].into_iter().chain(assessments));
        }
    }

    fn independence<'a>(&mut self, assessed: &[Assessed<'a>], dimension: &str, role: Role) {
        let says_so = |it: &Assessed<'_>| {
            INDEPENDENCE
                .iter()
                .zip(&it.independence)
                .any(|(name, value)| *name == dimension && value.as_deref() == Some("independent"))
        };
        if !assessed.iter().any(says_so) {
            return;
        }
        let used: Vec<Vec<(Digest, bool, Record<'a>)>> = assessed.iter().map(|it| used_blobs(it, role)).collect();
        let mut users: HashMap<Digest, Vec<usize>> = HashMap::new();
        for (user, blobs) in used.iter().enumerate() {
            for (digest, ..) in blobs.iter() {
                users.entry(*digest).or_default().push(user);
            }
        }
        for (own, it) in assessed.iter().enumerate().filter(|(_, it)| says_so(it)) {
            let mut of_role = used[own].iter().filter(|(_, has_role, _)| *has_role);
            let shared = of_role
                .find_map(|(digest, _, holder)| Some((*holder, *users[digest].iter().find(|&&user| user != own)?)));
            if let Some((holder, other)) = shared {
                let other = assessed[other].record;
                let message = format!(
                    "{} calls its {dimension} independent, but shares the bytes of {} with {}",
                    name(it.record),
                    name(holder),
                    name(other)
                );
                self.add(LeadCode::Independence, message, [it.record, holder, other]);
            }
        }
    }

    fn fidelity(&mut self, it: &Assessed<'_>) {
        const SUBSTITUTES: [(&str, &str); 3] =
            [("fidelity", "approximate"), ("fidelity", "proxy"), ("comparisonIntent", "cross_hardware")];
        for &procedure in &it.procedures {
            let stated = procedure
                .read(|root| SUBSTITUTES.into_iter().find(|(key, word)| root.find(key).any(|value| value.is(word))));
            if let Some((key, word)) = stated {
                self.add(
                    LeadCode::Fidelity,
                    format!("{} states its {key} as {word}", name(procedure)),
                    [procedure, it.record],
                );
            }
        }
    }

    fn not_run<'a>(&mut self, claim: Record<'a>, assessed: &[Assessed<'a>], index: &Index<'a>) {
        if assessed.is_empty() {
            return;
        }
        // A run that does not say what it follows is taken to follow what its assessment binds.
        let is_silent = |run: &Record<'_>| run.is_local() && run.objects(Predicate::Follows).is_empty();
        let with_run = assessed.iter().filter(|it| it.executions.iter().any(is_silent));
        let mut settled: HashSet<_> = with_run.flat_map(|it| &it.procedures).map(|procedure| procedure.id()).collect();
        for procedure in claim.subjects_of_role(Predicate::PlannedFor, Role::Procedure) {
            if !index.followed.contains(&procedure.id()) && settled.insert(procedure.id()) {
                self.add(
                    LeadCode::NotRun,
                    format!("{} was planned for this claim, but no open bundle has a run of it", name(procedure)),
                    [procedure],
                );
            }
        }
    }

    fn procedure_changed(&mut self, it: &Assessed<'_>) {
        let set = it.record.set();
        let plans = it.record.artifact().manifest.iter().flat_map(|manifest| manifest.plans());
        for plan in plans.filter_map(|plan| set.position(plan)) {
            for &procedure in &it.procedures {
                let Some(planned) = set.by_id_in(plan, &procedure.id()).filter(|&planned| planned != procedure) else {
                    continue;
                };
                let mut changes = compare::field_changes(planned, procedure);
                changes.retain(|change| !change.is_commitment);
                if !changes.is_empty() {
                    let fields = some_of(changes.iter().map(|change| &change.pointer));
                    self.add(
                        LeadCode::ProcedureChanged,
                        format!("{} differs from the plan at {fields}", name(procedure)),
                        [procedure, planned],
                    );
                }
            }
        }
    }
}

/// The blobs that an assessment's runs used, whether each has `role`, and the Entity that holds it.
fn used_blobs<'a>(assessed: &Assessed<'a>, role: Role) -> Vec<(Digest, bool, Record<'a>)> {
    let inputs = assessed.executions.iter().flat_map(|run| run.objects(Predicate::Used));
    let held = inputs
        .chain(assessed.executions.iter().copied())
        .flat_map(|holder| holder.blobs().into_iter().map(move |blob| (blob, holder)));
    held.map(|(blob, holder)| {
        (blob.digest(), holder.is(role) || blob.descriptor.roles().iter().any(|it| it == role.as_str()), holder)
    })
    .collect()
}
