//! Policy commitments: does each revealed policy match what its procedure committed to?

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use serde::Serialize;

use crate::cap::json::Node;
use crate::cap::policy::{self, Reveal};
use crate::cap::{Digest, Profile, Role, decimal, words};
use crate::model::{Quantity, Record, Set};
use crate::verify::{Code, Finding};

words! {
    /// How a revealed policy stands to the commitment.
    Commitment { InPlan = "inPlan", InBundle = "inBundle", Mismatch = "mismatch", Unchecked = "unchecked" }
}

impl Commitment {
    /// The state as people say it. Only an open plan shows that a commitment came first.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::InPlan => "committed in the plan",
            Self::InBundle => "matches this bundle's commitment",
            Self::Mismatch => "does not match the commitment",
            Self::Unchecked => "commitment not checked",
        }
    }
}

/// An assessment's reveal, recomputed.
#[derive(Clone, Debug, Serialize)]
pub struct Opening {
    /// The nonce.
    pub nonce: String,
    /// What the nonce and policy hash to.
    pub recomputed: Option<Digest>,
    /// What the bound procedure committed to. More than one is a fault.
    pub committed: Vec<Digest>,
    /// How the two compare.
    pub commitment: Commitment,
}

impl Opening {
    /// The reveal of `assessment`, if it has one.
    pub fn of(assessment: Record<'_>) -> Option<Self> {
        assessment.read(|root| {
            let reveal = *Reveal::within(root).first()?;
            Some(Commitments::default().open(assessment, reveal, &assessment.binds(root, Role::Procedure)))
        })
    }
}

/// Each procedure's commitments, read once however many assessments bind it.
#[derive(Default)]
pub(super) struct Commitments(HashMap<Digest, BTreeSet<Digest>>);

impl Commitments {
    pub fn of(&mut self, procedure: Record<'_>) -> &BTreeSet<Digest> {
        let read = || procedure.read(|root| Some(policy::commitments(root))).unwrap_or_default();
        self.0.entry(procedure.digest()).or_insert_with(read)
    }

    fn open(&mut self, assessment: Record<'_>, reveal: Reveal<'_>, procedures: &[Record<'_>]) -> Opening {
        let recomputed = reveal.digest();
        let committed: BTreeSet<Digest> = procedures.iter().flat_map(|&it| self.of(it).clone()).collect();
        let set = assessment.set();
        let plans =
            assessment.artifact().manifest.iter().flat_map(|it| it.plans()).filter_map(|plan| set.position(plan));
        let mut planned = plans.flat_map(|plan| procedures.iter().filter_map(move |it| set.by_id_in(plan, &it.id())));
        let commitment = match recomputed {
            _ if committed.len() > 1 => Commitment::Mismatch,
            Some(digest) if committed.contains(&digest) => {
                if planned.any(|version| *self.of(version) == committed) {
                    Commitment::InPlan
                } else {
                    Commitment::InBundle
                }
            }
            Some(_) if !committed.is_empty() => Commitment::Mismatch,
            _ => Commitment::Unchecked,
        };
        Opening {
            nonce: reveal.nonce.display().into(),
            recomputed,
            committed: committed.into_iter().collect(),
            commitment,
        }
    }
}

/// Checks every reveal of the artifact in focus, whatever its profiles.
pub(in crate::verify) fn check(set: &Set, findings: &mut Vec<Finding>) {
    let required = set.focus().manifest.as_ref().is_some_and(|it| it.declares(Profile::Reproduction));
    let mut checker =
        Checker { commitments: Commitments::default(), searched: HashSet::new(), bound: HashSet::new(), findings };
    for assessment in set.with_role_in(0, Role::Assessment) {
        if let Some(document) = assessment.json() {
            checker.assessment(assessment, document.root(), required);
        }
    }
    for procedure in set.with_role_in(0, Role::Procedure) {
        let Some(document) = procedure.json() else { continue };
        let root = document.root();
        if let Some(target) = contract(root).flat_map(|contract| contract.find("reportedValue")).next()
            && (checker.bound.contains(&procedure.digest()) || !policy::commitments(root).is_empty())
        {
            let finding = Finding::new(Code::PolicyLeak, "the public contract gives the reported value away");
            checker.findings.push(finding.on(procedure).at(root.pointer_to(target.offset())));
        }
    }
}

fn contract(procedure: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    procedure.find("publicContract")
}

struct Checker<'a> {
    commitments: Commitments,
    /// Procedures that were searched for leaks of a reveal.
    searched: HashSet<(Digest, Option<Digest>)>,
    /// Procedures that some reveal is for.
    bound: HashSet<Digest>,
    findings: &'a mut Vec<Finding>,
}

impl Checker<'_> {
    fn assessment(&mut self, assessment: Record<'_>, root: Node<'_>, required: bool) {
        let reveals = Reveal::within(root);
        let Some(&reveal) = reveals.first() else {
            let finding =
                || Finding::new(Code::PolicyReveal, "the assessment does not reveal its policy").on(assessment);
            return self.findings.extend(required.then(finding));
        };
        let procedures = assessment.binds(root, Role::Procedure);
        let Opening { nonce, recomputed, committed, commitment } =
            self.commitments.open(assessment, reveal, &procedures);
        let mut report =
            |finding: Finding| self.findings.push(finding.on(assessment).at(root.pointer_to(reveal.nonce.offset())));
        if reveals[1..].iter().any(|other| other.nonce.raw() != reveal.nonce.raw() || other.digest() != recomputed) {
            return report(Finding::new(Code::PolicyReveal, "the assessment has two different reveals"));
        }
        let strong = reveal.nonce.as_str().is_some() && nonce.chars().count() >= policy::MIN_NONCE_CHARS;
        if !strong {
            report(Finding::new(Code::PolicyReveal, "the nonce is not a string of 22 characters (128 bits) or more"));
        }
        let unchecked = |why: &str| Finding::new(Code::PolicyUnchecked, format!("the reveal cannot be checked: {why}"));
        match (commitment, recomputed, &committed[..]) {
            (Commitment::Mismatch, Some(recomputed), [committed]) => {
                let finding =
                    Finding::new(Code::PolicyMismatch, "the revealed policy is not the one that was committed");
                report(finding.comparing(committed, recomputed));
            }
            (Commitment::Mismatch, ..) => {
                report(Finding::new(Code::PolicyMismatch, "its procedure holds two different commitments"))
            }
            (Commitment::Unchecked, None, _) => report(unchecked("no policy stands beside the nonce")),
            // Why a local procedure is unavailable has been reported already.
            (Commitment::Unchecked, ..) if procedures.iter().any(|it| it.is_local() && !it.is_available()) => {}
            (Commitment::Unchecked, ..) if procedures.iter().any(|it| it.is_available()) => {
                report(unchecked("its procedure holds no commitment"));
            }
            (Commitment::Unchecked, ..) => report(unchecked("its procedure is not in any open bundle")),
            _ => {}
        }
        for procedure in procedures {
            self.bound.insert(procedure.digest());
            if self.searched.insert((procedure.digest(), recomputed))
                && let Some(what) = procedure.read(|root| leak(root, reveal, strong.then_some(&nonce)))
            {
                self.findings
                    .push(Finding::new(Code::PolicyLeak, format!("the procedure gives away {what}")).on(procedure));
            }
        }
    }
}

fn leak(procedure: Node<'_>, reveal: Reveal<'_>, nonce: Option<&String>) -> Option<&'static str> {
    if nonce.is_some_and(|nonce| procedure.walk().filter_map(Node::as_str).any(|text| text.contains(nonce))) {
        return Some("the nonce");
    }
    let criteria = |node| Node::find(node, "criterion").filter(|rule| rule.is_object());
    let public: Vec<_> = contract(procedure).flat_map(criteria).collect();
    let same = |a: Node<'_>, b: Node<'_>| {
        let tolerance = |rule: Node<'_>| rule.get("value").map(Quantity::read);
        let equal = |(x, y): (Quantity, Quantity)| x.unit == y.unit && decimal::same_value(&x.decimal, &y.decimal);
        a.raw() == b.raw()
            || a.text("operator") == b.text("operator") && tolerance(a).zip(tolerance(b)).is_some_and(equal)
    };
    let mut private =
        reveal.policy.into_iter().flat_map(|policy| policy.find("criterion")).filter(|rule| rule.is_object());
    private
        .any(|rule| public.iter().any(|&other| same(rule, other)))
        .then_some("a criterion of the policy in its public contract")
}
