//! Resolving references, and turning Relations and bindings into edges.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::batch::{self, Batch, Name, Part, Pending, Row};
use super::records::Placement;
use crate::cap::json::Document;
use crate::cap::{Digest, Predicate, Primitive, Role, is_url};
use crate::model::graph::{Buckets, Graph, Label, Link};
use crate::verify::{Code, Finding, Severity};

/// Pointers are found by reading the record again, so one record gets only so many.
const POINTERS_PER_RECORD: usize = 100;

pub(super) fn connect(
    graph: &mut Graph,
    batches: &[&Batch],
    placement: &Placement,
    ids_known: bool,
    findings: &mut Vec<Finding>,
) {
    let resolved = batch::map(batches, |position, batch| {
        let ids = batch.references.iter().map(|reference| reference.id.of(&batch.chunk));
        let by_id = graph.ids.find_all(ids, |index| graph.id_bytes(index));
        let mut resolver =
            Resolver { graph, batch, by_id, ids_known, resolved: Resolved::default(), faults: Vec::new() };
        for (row, &index) in batch.rows.iter().zip(&placement[position]) {
            if let Some(index) = index.filter(|&index| graph.slot(index).usable) {
                resolver.record(row, index);
            }
        }
        resolver.resolved
    });

    let mut links = Vec::with_capacity(resolved.iter().map(|part| part.links.len()).sum());
    let mut labels: HashMap<String, u32> = HashMap::new();
    for part in resolved {
        findings.extend(part.findings);
        links.extend(part.links.into_iter().map(|link| match link.label {
            Label::Known(_) => link,
            Label::Other(local) => {
                let next = labels.len() as u32;
                Link { label: Label::Other(*labels.entry_ref(&part.labels[local as usize]).or_insert(next)), ..link }
            }
        }));
    }
    graph.labels = vec![String::new(); labels.len()];
    for (label, index) in labels {
        graph.labels[index as usize] = label;
    }

    links.par_sort_unstable();
    links
        .dedup_by(|later, kept| later.relation == Link::BINDING && Link { relation: kept.relation, ..*later } == *kept);
    let count = graph.slots.len();
    graph.first_link = Vec::with_capacity(count + 1);
    for (index, link) in links.iter().enumerate() {
        graph.first_link.resize(link.subject as usize + 1, index as u32);
    }
    graph.first_link.resize(count + 1, links.len() as u32);
    let ranked = links.iter().zip(0..).map(|(link, index)| (link.label.rank(), (link.object, index)));
    let by_label = Buckets::new(Predicate::ALL.len() + 1, ranked);
    graph.incoming = Buckets::new(count, by_label.all().iter().copied());
    graph.links = links;
}

#[derive(Default)]
struct Resolved {
    links: Vec<Link>,
    /// What `Label::Other` indexes until the batches are joined.
    labels: Vec<String>,
    findings: Vec<Finding>,
}

struct Resolver<'a> {
    graph: &'a Graph,
    batch: &'a Batch,
    /// For each of the batch's references, the record with its ID.
    by_id: Vec<Option<u32>>,
    ids_known: bool,
    resolved: Resolved,
    /// Those of the current record, each with the offset of its reference.
    faults: Vec<(u32, Finding)>,
}

impl Resolver<'_> {
    fn record(&mut self, row: &Row, index: u32) {
        let (mut subject, mut object) = (None, None);
        for position in row.references.start as usize..row.references.end as usize {
            let reference = &self.batch.references[position];
            let Some(target) = self.target(reference, self.by_id[position]) else { continue };
            match reference.part {
                Part::Subject => subject = Some(target),
                Part::Object => object = Some(target),
                Part::Author => self.expect_agent(reference, target, Code::RelationField, "attributedTo"),
                Part::Binding(binding) => {
                    if binding.predicate == Predicate::AttributedTo && row.summary.role == Some(Role::Assessment) {
                        self.expect_agent(reference, target, Code::AssessmentField, "performedBy");
                    }
                    let (subject, object) = if binding.reversed { (target, index) } else { (index, target) };
                    self.link(subject, Name::Known(binding.predicate), object, Link::BINDING);
                }
                Part::Field(field) => self.link(index, Name::Other(field), target, Link::BINDING),
            }
        }
        if let (Some(subject), Some(object)) = (subject, object)
            && !matches!(row.predicate, Name::Other(name) if name.is_empty())
        {
            self.link(subject, row.predicate, object, index);
        }
        if !self.faults.is_empty() {
            self.locate_faults(row, index);
        }
    }

    fn link(&mut self, subject: u32, name: Name, object: u32, relation: u32) {
        let label = match name {
            Name::Known(predicate) => Label::Known(predicate),
            Name::Other(span) => {
                let name = span.text(&self.batch.chunk);
                // A field outside the table may still be named like a predicate, as `revises` is.
                let named = Predicate::parse(name)
                    .filter(|it| matches!(it, Predicate::Revises | Predicate::Supersedes | Predicate::Describes));
                named.map(Label::Known).unwrap_or_else(|| {
                    if self.resolved.labels.last().is_none_or(|last| last != name) {
                        self.resolved.labels.push(name.into());
                    }
                    Label::Other(self.resolved.labels.len() as u32 - 1)
                })
            }
        };
        self.resolved.links.push(Link { subject, label, object, relation });
    }

    #[inline]
    fn target(&mut self, reference: &Pending, by_id: Option<u32>) -> Option<u32> {
        let (graph, chunk) = (self.graph, &self.batch.chunk[..]);
        let (id, stated) = (reference.id.of(chunk), reference.digest.of(chunk));
        let digest = Digest::parse(stated);
        if reference.external {
            let target = graph.by_digest(digest?)?;
            // The same bytes are here too, so what they are called is known.
            if graph.slot(target).usable && graph.id_bytes(target) != id {
                let finding =
                    Finding::new(Code::ReferenceMismatch, "the reference's digest is that of a record with another ID");
                self.faults.push((reference.offset, finding.comparing(reference.id.text(chunk), graph.id(target))));
                return None;
            }
            return Some(target);
        }
        let exact = by_id.filter(|&index| stated.is_empty() || Some(graph.slot(index).digest) == digest);
        // The digest still finds a record whose ID is unknown, or is shared with another.
        let by_digest = || {
            let index = graph.by_digest(digest?).filter(|&index| graph.is_local(index))?;
            [&[], id].contains(&graph.id_bytes(index)).then_some(index)
        };
        let Some(target) = exact.or_else(by_digest) else {
            self.unresolved(reference, by_id);
            return None;
        };
        let slot = graph.slot(target);
        if let (Some(stated), Some(own), true) = (reference.record_type, slot.summary.record_type, slot.usable)
            && stated != Some(own)
        {
            let message = format!("the reference gives {} another recordType than it has", graph.id(target));
            let stated = stated.map_or("an unknown type".into(), |it| it.to_string());
            self.faults.push((reference.offset, Finding::new(Code::ReferenceMismatch, message).comparing(stated, own)));
        }
        Some(target)
    }

    #[cold]
    fn unresolved(&mut self, reference: &Pending, other_version: Option<u32>) {
        let (id, stated) = (reference.id.text(&self.batch.chunk), reference.digest.text(&self.batch.chunk));
        let finding = match other_version {
            Some(other) => {
                let message = format!("the reference is to another version of {id} than the bundle holds");
                Finding::new(Code::ReferenceMismatch, message).comparing(stated, self.graph.slot(other).digest)
            }
            None if !self.ids_known => return,
            None if stated.is_empty() && is_url(id) && matches!(reference.part, Part::Field(_)) => {
                let message = format!("{id} is no record here; it is taken to be a web address");
                Finding::new(Code::ReferenceUnresolved, message).severity(Severity::Note)
            }
            None => Finding::new(Code::ReferenceUnresolved, format!("no record has the ID {id}")),
        };
        self.faults.push((reference.offset, finding));
    }

    fn expect_agent(&mut self, reference: &Pending, target: u32, code: Code, field: &str) {
        let primitive = self.graph.slot(target).summary.primitive();
        if let Some(primitive) = primitive.filter(|&primitive| primitive != Primitive::Agent) {
            let finding = Finding::new(code, format!("{field} is not an Agent")).comparing(Primitive::Agent, primitive);
            self.faults.push((reference.offset, finding));
        }
    }

    #[cold]
    fn locate_faults(&mut self, row: &Row, index: u32) {
        let document = Document::parse(row.body.of(&self.batch.chunk)).ok();
        for (count, (offset, finding)) in self.faults.drain(..).enumerate() {
            let document = document.as_ref().filter(|_| count < POINTERS_PER_RECORD);
            let pointer = document.map(|document| document.root().pointer_to(offset)).unwrap_or_default();
            self.resolved.findings.push(finding.in_record(&self.graph.id(index), row.digest).at(pointer));
        }
    }
}
