//! Drafts: the short JSON that people write, described in `docs/authoring.md`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::Engine as _;
use hashbrown::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::{Value, json};

use super::assemble::stated_primitive;
use super::{Assembly, Invalid, NewBlob, SigningKey, external_reference, now};
use crate::bundle::{self, Output, Stored};
use crate::cap::json::{Document, Flaw, Kind, canonical, pointer_segment};
use crate::cap::{Availability, Digest, LinkKind, Profile, Version, is_url, policy};
use crate::model::BlobDescriptor;
use crate::model::binding::Binding;
use crate::verify::Report;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Draft {
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    artifact: Header,
    #[serde(default)]
    profiles: Vec<String>,
    roots: Vec<Root>,
    #[serde(default)]
    relations: Vec<Link>,
    #[serde(default)]
    policies: BTreeMap<String, Policy>,
    #[serde(default)]
    blobs: Vec<Blob>,
    records: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Header {
    id: Option<String>,
    created_at: Option<String>,
    created_by: Creator,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Creator {
    r#ref: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Root {
    role: String,
    r#ref: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Link {
    r#type: LinkKind,
    artifact_digest: Option<Digest>,
    bundle: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Policy {
    nonce: Option<String>,
    policy: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Blob {
    path: Option<String>,
    digest: Option<Digest>,
    size: Option<u64>,
    media_type: Option<String>,
    availability: Option<Availability>,
    #[serde(default)]
    roles: Vec<String>,
    rights: Option<Value>,
    access_policy: Option<Value>,
    #[serde(default)]
    urls: Vec<String>,
}

/// Builds the draft at `path`. Also returns the files in which it kept fresh nonces.
pub fn build(path: &Path, key: Option<&SigningKey>, output: &Output) -> Result<(Report, Vec<PathBuf>)> {
    let run = || {
        let text = bundle::read_text(std::fs::File::open(path)?)?;
        let draft: Draft = serde_json::from_str(&text)?;
        check_exactness(&text)?;
        let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new(".")).canonicalize()?;
        let mut expander = Expander {
            folder,
            blobs: HashMap::new(),
            policies: HashMap::new(),
            bundles: HashMap::new(),
            new_nonces: Vec::new(),
        };
        let assembly = expander.assembly(draft)?;
        let is_public = assembly.profiles.contains(&Profile::PublicBundle.uri(Version::V2));
        ensure!(key.is_some() || !is_public, "/profiles: a public bundle must be signed; pass --key KEY");
        let mut sealed = assembly.seal()?;
        if let Some(key) = key {
            sealed.sign(key, "producer");
        }
        let report = sealed.publish(output).map_err(|error| match error.downcast::<Invalid>() {
            Ok(invalid) => in_draft_terms(invalid, &sealed.places).into(),
            Err(other) => other,
        })?;
        Ok::<_, anyhow::Error>((report, expander.new_nonces))
    };
    run().with_context(|| path.display().to_string())
}

/// Points each finding at its place in the draft, not in the bundle.
fn in_draft_terms(mut invalid: Invalid, places: &HashMap<String, String>) -> Invalid {
    for location in invalid.0.iter_mut().map(|finding| &mut finding.location) {
        if let Some(place) = location.record_id.as_ref().and_then(|id| places.get(id)) {
            let is_binding = place.matches('/').count() > 2;
            location.pointer =
                Some(format!("{place}{}", location.pointer.take().filter(|_| !is_binding).unwrap_or_default()));
        }
        (location.path, location.record_id, location.digest) =
            (None, None, location.digest.filter(|_| location.pointer.is_none()));
    }
    invalid
}

/// Refuses what canonical JSON would change without a word: a rounded number, a repeated key.
fn check_exactness(text: &str) -> Result<()> {
    let document = Document::parse(text.as_bytes())?;
    let root = document.root();
    if document.flaw() == Some(Flaw::DuplicateKey) {
        for object in root.objects() {
            let mut seen = HashSet::new();
            if let Some((_, value)) = object.entries().find(|(key, _)| !seen.insert(key.clone())) {
                bail!("{}: this key is given twice", root.pointer_to(value.offset()));
            }
        }
    }
    match root.walk().find(|node| node.kind() == Kind::Number && !node.fits_a_double()) {
        Some(number) => bail!(
            "{}: {} would be rounded; write it as a string, such as {{\"decimal\": \"{}\"}}",
            root.pointer_to(number.offset()),
            number.raw(),
            number.raw()
        ),
        None => Ok(()),
    }
}

/// One spelling for a path, whichever system it was typed on.
fn portable(path: &str) -> String {
    path.replace('\\', "/").trim_start_matches("./").into()
}

/// Refuses a binding that is nearly right. The protocol allows it, but the link would be lost.
fn check_bindings(record: &Value, ids: &HashSet<&str>) -> Result<()> {
    let Some(primitive) = stated_primitive(record) else {
        return Ok(());
    };
    for (field, value) in record.as_object().into_iter().flatten() {
        let mut items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter();
        if Binding::of(primitive, field).is_some() {
            if let Some(id) = items.filter_map(Value::as_str).find(|id| ids.contains(id)) {
                bail!("{field} holds a bare ID; write it as {{\"ref\": \"{id}\"}}");
            }
        } else if let Some(meant) = Binding::spelled_like(primitive, field) {
            ensure!(!items.any(|item| item.get("ref").is_some()), "{field} makes no Relation; write {meant}");
        }
    }
    Ok(())
}

/// Fills in all that a draft names instead of stating.
struct Expander {
    folder: PathBuf,
    blobs: HashMap<String, Digest>,
    /// Each policy's commitment and reveal.
    policies: HashMap<String, (Digest, Value)>,
    bundles: HashMap<String, Report>,
    new_nonces: Vec<PathBuf>,
}

impl Expander {
    fn assembly(&mut self, draft: Draft) -> Result<Assembly<'static>> {
        let Draft { artifact, profiles, roots, relations, policies, blobs, mut records, .. } = draft;
        let mut assembly = Assembly {
            id: artifact.id,
            created_at: artifact.created_at.map_or_else(now, Ok)?,
            creator: artifact.created_by.r#ref,
            roots: roots.into_iter().map(|root| (root.role, root.r#ref)).collect(),
            ..Assembly::default()
        };
        for (index, name) in profiles.into_iter().enumerate() {
            let uri = Profile::parse(&name).map(|profile| profile.uri(Version::V2)).or(is_url(&name).then_some(name));
            assembly.profiles.push(
                uri.with_context(|| format!("/profiles/{index}: it must be a URI or one of {}", Profile::listed()))?,
            );
        }
        for (index, link) in relations.into_iter().enumerate() {
            assembly.links.push((link.r#type, self.linked(&link).with_context(|| format!("/relations/{index}"))?));
        }
        let mut declared = HashMap::new();
        for (index, blob) in blobs.into_iter().enumerate() {
            let blob = self.blob(blob).with_context(|| format!("/blobs/{index}"))?;
            // Two files with the same bytes are one blob, if they agree on who may have them.
            match declared.get(&blob.descriptor.digest) {
                Some(&first) => merge(&mut assembly.blobs[first], blob).with_context(|| format!("/blobs/{index}"))?,
                None => {
                    declared.insert(blob.descriptor.digest, assembly.blobs.len());
                    assembly.blobs.push(blob);
                }
            }
        }
        for (name, policy) in policies {
            self.policy(&name, policy).with_context(|| format!("/policies/{}", pointer_segment(&name)))?;
        }
        let ids = records.iter().filter_map(|record| record["id"].as_str()).collect();
        for (index, record) in records.iter().enumerate() {
            check_bindings(record, &ids).with_context(|| format!("/records/{index}"))?;
        }
        drop(ids);
        for (index, record) in records.iter_mut().enumerate() {
            ensure!(record.is_object(), "/records/{index}: a record must be an object");
            self.expand(record).map_err(|(pointer, error)| error.context(format!("/records/{index}{pointer}")))?;
        }
        Ok(Assembly { records, ..assembly })
    }

    /// A path below the draft's folder, through links too.
    fn inside(&self, path: &str) -> Result<PathBuf> {
        let relative = &portable(path);
        bundle::check_path(relative)
            .map_err(|why| anyhow!("the path {path} {why}; it must stay inside the draft's folder"))?;
        let real = self.folder.join(relative).canonicalize().with_context(|| format!("cannot read {path}"))?;
        ensure!(real.starts_with(&self.folder), "{path} is a link that leaves the draft's folder");
        Ok(real)
    }

    fn bundle(&mut self, path: &str) -> Result<&Report> {
        if !self.bundles.contains_key(path) {
            let report = Report::open(self.inside(path)?)?;
            Invalid::unless_valid(&report).with_context(|| format!("{path} is invalid"))?;
            self.bundles.insert(path.into(), report);
        }
        Ok(&self.bundles[path])
    }

    fn linked(&mut self, link: &Link) -> Result<Digest> {
        match (link.artifact_digest, &link.bundle) {
            (Some(digest), None) => Ok(digest),
            (None, Some(path)) => self.bundle(path)?.artifact().digest.context("it has no manifest"),
            _ => bail!("give either artifactDigest or bundle"),
        }
    }

    fn blob(&mut self, blob: Blob) -> Result<NewBlob<'static>> {
        let availability = blob.availability.unwrap_or(Availability::Embedded);
        ensure!(
            blob.availability.is_some() || blob.access_policy.is_none(),
            "a blob with an accessPolicy must state its availability, or its bytes would be published"
        );
        let bytes = blob.path.as_ref().map(|path| {
            let real = self.inside(path)?;
            ensure!(real.is_file(), "{path} is not a file");
            Stored::from_disk(real, |_| {}).with_context(|| format!("cannot read {path}"))
        });
        let bytes = bytes.transpose()?;
        let (digest, size) = match (&bytes, blob.digest.zip(blob.size)) {
            (Some(bytes), _) => (bytes.digest(), bytes.size()),
            (None, Some(stated)) if availability != Availability::Embedded => stated,
            _ => bail!("give its path; only an external or withheld blob may have a digest and size instead"),
        };
        ensure!(
            blob.digest.is_none_or(|it| it == digest) && blob.size.is_none_or(|it| it == size),
            "the file is {digest}, {size} bytes, which is not what is stated"
        );
        self.blobs.extend(blob.path.as_deref().map(|path| (portable(path), digest)));
        let guessed =
            || mime_guess::from_path(blob.path.as_deref().unwrap_or_default()).first_or_octet_stream().to_string();
        let media_type = blob.media_type.unwrap_or_else(guessed);
        let descriptor = BlobDescriptor {
            digest,
            size: Some(size),
            media_type,
            availability: Some(availability),
            roles: Some(blob.roles),
            rights: blob.rights,
            access_policy: blob.access_policy,
        };
        Ok(NewBlob { descriptor, content: bytes.map(|bytes| Box::new(bytes) as _), urls: blob.urls })
    }

    fn policy(&mut self, name: &str, Policy { nonce, policy }: Policy) -> Result<()> {
        ensure!(policy.is_object(), "its policy must be an object");
        let nonce = nonce.map_or_else(|| self.kept_nonce(name), Ok)?;
        ensure!(
            nonce.chars().count() >= policy::MIN_NONCE_CHARS,
            "its nonce is under 22 characters; leave it out to get a fresh one"
        );
        let commitment = policy::commit(&canonical(&json!(nonce)), &canonical(&policy));
        self.policies.insert(
            name.into(),
            (commitment, json!({"algorithm": policy::ALGORITHM, "nonce": nonce, "policy": policy})),
        );
        Ok(())
    }

    /// A commitment is useless without its nonce, so a fresh one is kept beside the draft.
    fn kept_nonce(&mut self, name: &str) -> Result<String> {
        ensure!(
            name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)),
            "a policy without a nonce needs a name of letters, digits, - and _"
        );
        let file = format!("{name}.nonce");
        let path = self.folder.join(&file);
        if path.symlink_metadata().is_ok() {
            return Ok(bundle::read_text(std::fs::File::open(self.inside(&file)?)?)?.trim().into());
        }
        let mut random = [0; 24];
        getrandom::fill(&mut random).map_err(|error| anyhow!("the system gave no random bytes: {error}"))?;
        let nonce = base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(random);
        Output::new(&path, false)?.write_secret(format!("{nonce}\n").as_bytes())?;
        self.new_nonces.push(path);
        Ok(nonce)
    }

    /// Replaces each placeholder in `value`. An error comes with its pointer from there.
    fn expand(&mut self, value: &mut Value) -> Result<(), (String, anyhow::Error)> {
        if let Some(filled) = self.fill(value).map_err(|error| (String::new(), error))? {
            *value = filled;
            return Ok(());
        }
        let mut descend = |segment: &dyn Fn() -> String, child| {
            self.expand(child).map_err(|(rest, error)| (format!("/{}{rest}", segment()), error))
        };
        match value {
            Value::Array(items) => {
                items.iter_mut().enumerate().try_for_each(|(index, item)| descend(&|| index.to_string(), item))
            }
            Value::Object(fields) => {
                fields.iter_mut().try_for_each(|(key, item)| descend(&|| pointer_segment(key), item))
            }
            _ => Ok(()),
        }
    }

    fn fill(&mut self, value: &Value) -> Result<Option<Value>> {
        let policy = |name: &str| self.policies.get(name).with_context(|| format!("there is no policy called {name}"));
        Ok(if let Some(path) = value["$blob"].as_str() {
            Some(json!(self.blobs.get(&portable(path)).with_context(|| format!("no blob has the path {path}"))?))
        } else if let Some(name) = value["$commitment"].as_str() {
            Some(json!(policy(name)?.0))
        } else if let Some(name) = value["$reveal"].as_str() {
            Some(policy(name)?.1.clone())
        } else if let Some(path) = value["$in"].as_str() {
            let id = value["ref"].as_str().context("$in needs a ref beside it")?;
            let record = self.bundle(path)?.set.by_id_in(0, id).and_then(external_reference);
            Some(record.with_context(|| format!("{path} has no record with the ID {id}"))?)
        } else {
            None
        })
    }
}

fn merge(first: &mut NewBlob<'_>, other: NewBlob<'_>) -> Result<()> {
    let terms = |it: &BlobDescriptor| (it.availability, it.rights.clone(), it.access_policy.clone());
    ensure!(
        terms(&first.descriptor) == terms(&other.descriptor),
        "an earlier blob has the same bytes, but another availability, rights or accessPolicy"
    );
    let roles = first.descriptor.roles.get_or_insert_default();
    for role in other.descriptor.roles() {
        if !roles.contains(role) {
            roles.push(role.clone());
        }
    }
    first.urls.extend(other.urls);
    Ok(())
}
