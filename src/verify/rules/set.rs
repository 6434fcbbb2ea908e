//! Rules between the artifact in focus and the others that are open.

use hashbrown::HashSet;

use super::policy::Commitments;
use crate::cap::{Digest, Role};
use crate::model::{Record, Set};
use crate::verify::{Code, Finding, Severity};

pub(in crate::verify) fn check(set: &Set, findings: &mut Vec<Finding>) {
    external_references(set, findings);
    plan(set, findings);
}

fn external_references(set: &Set, findings: &mut Vec<Finding>) {
    let graph = &set.focus().graph;
    let mut reported = HashSet::new();
    for external in &graph.externals {
        let Some(member) = set.position(external.artifact) else { continue };
        let (id, other) = (graph.text(external.holder, external.id), &set.members()[member]);
        let held = other.graph.by_id(id.as_bytes()).map(|index| other.graph.slot(index));
        let exact =
            held.is_some_and(|it| it.digest == external.digest && it.summary.record_type == external.record_type);
        // A binding and the Relation that mirrors it are one fault.
        if !exact && reported.insert((id, external.digest)) {
            let holder = Record::new(set, 0, external.holder);
            let pointer = holder.read(|root| Some(root.pointer_to(external.offset))).unwrap_or_default();
            let message = format!("{} does not hold {id} at this digest and type", other.source.name());
            let found = held.map_or("no such record".into(), |it| it.digest.to_string());
            findings.push(
                Finding::new(Code::ReferenceMismatch, message).on(holder).at(pointer).comparing(external.digest, found),
            );
        }
    }
}

fn plan(set: &Set, findings: &mut Vec<Finding>) {
    let linked: Vec<Digest> = set.focus().manifest.iter().flat_map(|manifest| manifest.plans()).collect();
    let plans: Vec<usize> = linked.iter().filter_map(|&plan| set.position(plan)).collect();
    if plans.is_empty() {
        return;
    }
    // What is in none of the open plans may be in one that is not open.
    let severity = if plans.len() == linked.len() { Severity::Error } else { Severity::Unchecked };
    let absent = |message: &str| Finding::new(Code::PlanTarget, message).severity(severity);
    let (mut commitments, mut seen) = (Commitments::default(), HashSet::new());
    for assessment in set.with_role_in(0, Role::Assessment) {
        let Some(document) = assessment.json() else { continue };
        let in_plans =
            |record: Record<'_>| plans.iter().filter_map(|&plan| set.by_id_in(plan, &record.id())).collect::<Vec<_>>();
        for claim in assessment.binds(document.root(), Role::Claim) {
            let versions = in_plans(claim);
            if seen.insert(claim) && !versions.contains(&claim) {
                let planned = versions.first().map_or("a claim of the plan".into(), |it| it.digest().to_string());
                findings.push(
                    absent("this assessed claim is not in the plan as it is worded here")
                        .on(claim)
                        .comparing(planned, claim.digest()),
                );
            }
        }
        for procedure in assessment.binds(document.root(), Role::Procedure) {
            if !seen.insert(procedure) {
                continue;
            }
            let (versions, own) = (in_plans(procedure), commitments.of(procedure).clone());
            if versions.is_empty() {
                findings.push(absent("this procedure is not in the plan").on(procedure));
            }
            // A plan may leave the commitment to be made when the run is scheduled.
            let planned = versions.iter().find_map(|&version| commitments.of(version).difference(&own).next().copied());
            if let Some(planned) = planned.filter(|_| procedure.is_available()) {
                let finding = Finding::new(Code::PlanTarget, "the plan committed this procedure to another policy");
                findings.push(
                    finding
                        .on(procedure)
                        .comparing(planned, own.first().map_or("no commitment".into(), Digest::to_string)),
                );
            }
        }
    }
}
