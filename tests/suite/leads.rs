//! Leads at the edges of their rules.

use caplens::bundle::Meter;
use caplens::cap::{json, policy};
use caplens::query::coverage::{Coverage, LeadCode};
use serde_json::{Value, json};

use crate::support::{Handmade, codes, to, together};

const NONCE: &str = "a-nonce-that-is-long-enough";

fn with_claim() -> Handmade {
    let mut bundle = Handmade::new();
    bundle.add("claim", "assertion", "claim", json!({}));
    bundle
}

fn leads(bundle: &Handmade) -> Vec<&'static str> {
    let set = bundle.open().set;
    let mut coverage = Coverage::new(&set);
    coverage.search_sources(&set, &Meter::default()).unwrap();
    coverage.claims[0].leads.iter().map(|lead| lead.code.as_str()).collect()
}

fn observe(bundle: &mut Handmade, id: Value, decimal: &str, log: &str) {
    let source = bundle.blob("text/plain", "log", log);
    let record = json!({"basis": "observed", "metric": "found", "measurementId": id, "value": {"decimal": decimal}, "source": source});
    bundle.add("found", "entity", "observation", record);
}

fn report(bundle: &mut Handmade, mut record: Value) {
    (record["basis"], record["metric"], record["value"]) =
        (json!("declared"), json!("reported"), json!({"decimal": "0.9"}));
    record["evidenceFor"] = json!([to("claim")]);
    bundle.add("reported", "entity", "observation", record);
}

fn support(bundle: &mut Handmade, mut more: Value) {
    more["evidence"] = json!([to("found")]);
    bundle.assess("assessment", to("claim"), "supports", more);
}

/// Judges `m` as supported, against 0.9 with each of these tolerances.
fn judge(bundle: &mut Handmade, tolerances: &[&str]) {
    let criterion = |tolerance| json!({"measurementId": "m", "reportedValue": {"decimal": "0.9"}, "criterion": {"operator": "absoluteDifferenceLte", "value": {"decimal": tolerance}}});
    let policy = json!({"criteria": tolerances.iter().map(criterion).collect::<Vec<_>>()});
    let commitment = policy::commit(&json::canonical(&json!(NONCE)), &json::canonical(&policy));
    bundle.add("procedure", "entity", "procedure", json!({"policyCommitment": commitment}));
    bundle.add(
        "judgment",
        "assertion",
        "measurement-assessment",
        json!({"conclusion": "supports", "scope": {"measurementId": "m"}}),
    );
    support(
        bundle,
        json!({"procedure": to("procedure"), "components": [to("judgment")], "reveal": {"nonce": NONCE, "policy": policy}}),
    );
}

#[test]
fn every_criterion_is_recomputed() {
    for (id, tolerances, expected) in [
        (json!("m"), &["0.01"][..], &[][..]),
        (json!("m"), &["0.01", "0.0001"], &["lead.arithmetic"]),
        (Value::Null, &["0.0001"], &["lead.arithmetic"]),
    ] {
        let mut bundle = with_claim();
        observe(&mut bundle, id, "0.905", "0.905");
        judge(&mut bundle, tolerances);
        assert_eq!(leads(&bundle), expected, "{tolerances:?}");
    }
}

#[test]
fn only_numbers_count_as_a_value_in_its_source() {
    for (decimal, log, is_there) in [
        ("256", "sha256 0.91", false),
        ("0.00", "commit a7e-9f", false),
        ("256", "n=256", true),
        ("256", "\u{1b}[32m256\u{1b}[0m", true),
        ("256", r#""done\n256""#, true),
        ("100000", "[1.e+05]", true),
        ("1e1900", "7 7 7", false),
        ("1e1900", "7 1.2e1900", true),
        ("1e-1900", "0 0 0.9e-1900", true),
    ] {
        let mut bundle = with_claim();
        observe(&mut bundle, json!("m"), decimal, log);
        support(&mut bundle, json!({}));
        assert_eq!(leads(&bundle).is_empty(), is_there, "{decimal} in {log}");
    }
}

#[test]
fn another_measurement_does_not_answer_a_reported_one() {
    for reported in [json!({}), json!({"measurementId": "m", "generatedBy": to("extraction")})] {
        let mut bundle = with_claim();
        bundle.add("extraction", "activity", "execution", json!({"status": "succeeded"}));
        report(&mut bundle, reported);
        observe(&mut bundle, json!("other"), "5", "5");
        support(&mut bundle, json!({}));
        assert_eq!(leads(&bundle), ["lead.partial"]);
    }
}

#[test]
fn a_collection_is_shared_whatever_its_rows_are_called() {
    let mut bundle = with_claim();
    bundle.add("other-claim", "assertion", "claim", json!({}));
    let rows = ["m", "n"].map(|id| json!({"measurementId": id, "metric": id, "value": {"decimal": "5"}}));
    bundle.add(
        "table",
        "entity",
        "observation",
        json!({"basis": "declared", "rows": rows, "evidenceFor": [to("claim"), to("other-claim")]}),
    );
    observe(&mut bundle, json!("m"), "5", "5");
    support(&mut bundle, json!({}));
    assert_eq!((leads(&bundle).len(), Coverage::new(&bundle.open().set).shared.len()), (0, 1));
}

#[test]
fn a_run_of_another_procedure_is_no_run_of_the_planned_one() {
    let mut bundle = with_claim();
    bundle.add("planned", "entity", "procedure", json!({"tests": [to("claim")]}));
    bundle.add("other", "entity", "procedure", json!({}));
    bundle.add("run", "activity", "execution", json!({"status": "succeeded", "procedure": to("other")}));
    observe(&mut bundle, json!("m"), "5", "5");
    support(&mut bundle, json!({"procedure": to("planned"), "execution": to("run")}));
    assert_eq!(leads(&bundle), ["lead.not-run"]);
}

#[test]
fn an_external_reference_cannot_reach_a_local_claim_under_another_name() {
    let mut bundle = Handmade::new();
    let mut claim = bundle.add("claim", "assertion", "claim", json!({}));
    (claim["ref"], claim["artifactDigest"]) = (json!("urn:test:other"), json!(bundle.digest()));
    bundle.assess("assessment", claim, "supports", json!({}));
    assert_eq!(codes(&bundle.open()), ["reference.mismatch"]);
}

#[test]
fn only_the_commitment_may_change_after_the_plan() {
    let mut plan = with_claim();
    plan.add("procedure", "entity", "procedure", json!({}));
    for (procedure, changed) in [
        (json!({"policyCommitment": plan.digest()}), false),
        (json!({"policyNotes": {"commitmentRule": "drop outliers"}}), true),
    ] {
        let mut bundle = with_claim();
        bundle.push("relations", json!({"type": "reproduces", "artifactDigest": plan.digest()}));
        bundle.add("procedure", "entity", "procedure", procedure);
        bundle.assess("assessment", to("claim"), "inconclusive", json!({"procedure": to("procedure")}));
        let coverage = Coverage::new(&together(&[bundle.open(), plan.open()]).set);
        assert_eq!(coverage.claims[0].leads.iter().any(|it| it.code == LeadCode::ProcedureChanged), changed);
    }
}
