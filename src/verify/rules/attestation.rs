//! Attestations: is each a good signature, for this artifact, and by whom?

use serde::Serialize;
use serde_json::Value;

use crate::cap::dsse::{self, Envelope};
use crate::cap::json::{self, Document, Node};
use crate::cap::{Digest, PublicKey, Version, words};
use crate::model::{Artifact, distinct};
use crate::verify::{Code, Finding, Trust};

/// Every key is tried on every signature. This bounds that work for one file: 4,096 tries of a
/// small statement, fewer of a large one.
const HASHING_BUDGET: usize = 1 << 30;
const LEAST_COST: usize = 256 << 10;

words! {
    /// The worst thing that is true of one attestation. `valid` does not mean trusted.
    AttestationState {
        Malformed = "malformed", BadSignature = "badSignature", NotCap = "notCap",
        WrongSubject = "wrongSubject", Unchecked = "unchecked", Valid = "valid",
    }
}

impl AttestationState {
    /// The state as people say it.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::BadSignature => "bad signature",
            Self::NotCap => "not a CAP attestation",
            Self::WrongSubject => "for another artifact",
            other => other.as_str(),
        }
    }
}

/// A key whose signature verified.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Signer {
    /// The key.
    #[serde(skip)]
    pub key: PublicKey,
    /// Its identity.
    pub key_digest: Digest,
    /// The user's name for it, if they trust it.
    pub trusted_as: Option<String>,
}

/// One signature file, checked.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Attestation {
    /// Its path in the bundle.
    pub path: String,
    /// How it came out.
    pub state: AttestationState,
    /// The keys whose signatures verified, whatever the statement says.
    pub signers: Vec<Signer>,
    /// The artifacts that the statement is about.
    pub subjects: Vec<Digest>,
    /// The signer's own names for the keys. Never trust by them.
    pub key_ids: Vec<String>,
    /// The signer's own words: actor, role, time and task.
    pub predicate: Value,
}

impl Attestation {
    /// Whether it is valid, and a key that the user trusts made it.
    pub fn is_trusted(&self) -> bool {
        self.state == AttestationState::Valid && self.signers.iter().any(|signer| signer.trusted_as.is_some())
    }

    /// The ID or name that the signer gives for themselves.
    pub fn actor(&self) -> Option<&str> {
        let actor = &self.predicate["actor"];
        [&actor["ref"], &actor["id"], &actor["name"], actor].into_iter().find_map(Value::as_str)
    }
}

pub(in crate::verify) fn check(
    path: &str,
    bytes: &[u8],
    artifact: &Artifact,
    trust: &Trust,
    findings: &mut Vec<Finding>,
) -> Attestation {
    let attestation = Attestation {
        path: path.into(),
        state: AttestationState::Valid,
        signers: Vec::new(),
        subjects: Vec::new(),
        key_ids: Vec::new(),
        predicate: Value::Null,
    };
    let mut checker = Checker { attestation, artifact, trust, findings };
    if let Err(finding) = checker.file(bytes) {
        checker.report(*finding);
    }
    checker.attestation
}

struct Checker<'a> {
    attestation: Attestation,
    artifact: &'a Artifact,
    trust: &'a Trust,
    findings: &'a mut Vec<Finding>,
}

/// A fault after which nothing more can be checked.
type Checked<T = ()> = Result<T, Box<Finding>>;

fn malformed(why: impl std::fmt::Display) -> Box<Finding> {
    Finding::new(Code::AttestationMalformed, format!("the attestation is malformed: {why}")).into()
}

fn parse<'a>(bytes: &'a [u8], what: &str) -> Checked<Document<'a>> {
    match Document::parse(bytes) {
        Ok(document) if document.is_ambiguous() => Err(malformed(format!("{what} has a duplicate key"))),
        Ok(document) => Ok(document),
        Err(error @ json::Error::TooDeep) => {
            Err(Finding::new(Code::ArchiveLimit, format!("{what} cannot be read: {error}")).into())
        }
        Err(error) => Err(malformed(format!("{what} cannot be read: {error}"))),
    }
}

impl Checker<'_> {
    fn report(&mut self, finding: Finding) {
        let state = match finding.code {
            Code::AttestationSignature => AttestationState::BadSignature,
            Code::AttestationStatement => AttestationState::NotCap,
            Code::AttestationSubject => AttestationState::WrongSubject,
            Code::AttestationMalformed => AttestationState::Malformed,
            _ => AttestationState::Unchecked,
        };
        self.attestation.state = self.attestation.state.min(state);
        self.findings.push(finding.in_file(&self.attestation.path));
    }

    fn file(&mut self, bytes: &[u8]) -> Checked {
        let document = parse(bytes, "the file")?;
        let mut envelopes = document.root().objects().filter(|node| Envelope::is_one(*node));
        let Some(node) = envelopes.next() else {
            return Err(Finding::new(Code::AttestationUnchecked, "the file holds no DSSE envelope").into());
        };
        if envelopes.next().is_some() {
            return Err(malformed("it holds several envelopes"));
        }
        let envelope = Envelope::read(node).map_err(malformed)?;
        let elsewhere = document.root().walk().filter(|other| !node.contains(other.offset()));
        self.signatures(&envelope, distinct(elsewhere.filter_map(PublicKey::from_json)));
        self.attestation.key_ids.clone_from(&envelope.key_ids);
        expect("payloadType", Some(&envelope.payload_type), dsse::PAYLOAD_TYPE)?;
        self.statement(parse(&envelope.payload, "its statement")?.root())
    }

    fn signatures(&mut self, envelope: &Envelope, brought: Vec<PublicKey>) {
        let tries = brought.len().max(1).saturating_mul(envelope.signatures.len());
        if tries > HASHING_BUDGET / envelope.payload.len().max(LEAST_COST) {
            return self.report(Finding::new(Code::AttestationUnchecked, "it has too many keys and signatures to try"));
        }
        let message = dsse::pae(&envelope.payload_type, &envelope.payload);
        let candidates = distinct(brought.iter().copied().chain(self.trust.keys().iter().map(|it| it.key)));
        let signed = |key: &PublicKey| envelope.signatures.iter().any(|signature| key.verifies(&message, signature));
        let signer = |key: PublicKey| Signer {
            key,
            key_digest: key.digest(),
            trusted_as: self.trust.name_of(key).map(Into::into),
        };
        self.attestation.signers = candidates.into_iter().filter(signed).map(signer).collect();
        if self.attestation.signers.is_empty() {
            self.report(if brought.is_empty() {
                let message =
                    "it brings no Ed25519 key, and no trusted key verifies it; pass the signer's key with --trust";
                Finding::new(Code::AttestationUnchecked, message)
            } else {
                Finding::new(Code::AttestationSignature, "no signature verifies with the key in the file")
            });
        }
    }

    fn statement(&mut self, statement: Node<'_>) -> Checked {
        expect("_type", statement.text("_type").as_deref(), dsse::STATEMENT_TYPE)?;
        let predicate_type = statement.text("predicateType");
        // Until the manifest says which version this is, either will do.
        let is_v1 = predicate_type.as_deref() == Some(&Version::V1.predicate_type());
        let version = self.artifact.version().unwrap_or(if is_v1 { Version::V1 } else { Version::V2 });
        expect("predicateType", predicate_type.as_deref(), &version.predicate_type())?;

        self.attestation.predicate = statement.get("predicate").map(Node::to_value).unwrap_or_default();
        let subjects = statement.get("subject").into_iter().flat_map(Node::items);
        let digest = |subject: Node<'_>| Digest::from_hex(subject.get("digest")?.text("sha256")?.as_bytes());
        self.attestation.subjects = subjects.filter_map(digest).collect();
        match self.artifact.digest {
            None => self.attestation.state = self.attestation.state.min(AttestationState::Unchecked),
            Some(own) if self.attestation.subjects.contains(&own) => {}
            Some(own) => {
                let found = self.attestation.subjects.first().map_or("no SHA-256 subject".into(), Digest::to_string);
                self.report(
                    Finding::new(Code::AttestationSubject, "the attestation is for another artifact")
                        .comparing(own, found),
                );
            }
        }
        Ok(())
    }
}

fn expect(field: &str, found: Option<&str>, expected: &str) -> Checked {
    if found == Some(expected) {
        return Ok(());
    }
    let finding =
        Finding::new(Code::AttestationStatement, format!("this is not a CAP attestation: its {field} is another"));
    Err(finding.comparing(expected, found.unwrap_or("nothing")).into())
}
