//! Detached files: attestations, location hints, the RO-Crate projection, previews.

use std::io;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::bundle::{File, Stored};
use crate::cap::json::{Document, Node};
use crate::cap::layout::{self, Slot};
use crate::cap::{Digest, is_url};
use crate::model::Attachment;

/// Whether `ro-crate-metadata.json` is usable.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::verify) enum CrateCheck {
    #[default]
    Absent,
    Unusable(&'static str),
    Usable,
}

#[derive(Default)]
pub(super) struct Attachments {
    pub files: Vec<Attachment>,
    pub attestations: Vec<(String, Arc<[u8]>)>,
    pub locations: Arc<HashMap<Digest, Vec<String>>>,
    pub ro_crate: CrateCheck,
}

impl Attachments {
    pub fn has(&self, path: &str) -> bool {
        self.files.iter().any(|file| file.path == path)
    }

    pub fn add(&mut self, slot: Slot, path: &str, file: File<'_>) -> io::Result<()> {
        let parsed = slot == Slot::Attestation || path == layout::RO_CRATE || path == layout::LOCATIONS;
        let mut text = Vec::new();
        let bytes = Stored::record(file.body, file.locator, |piece| {
            if parsed {
                text.extend_from_slice(piece);
            }
        })?;
        self.files.push(Attachment { path: path.into(), bytes });
        if slot == Slot::Attestation {
            self.attestations.push((path.into(), text.into()));
        } else if path == layout::RO_CRATE {
            self.ro_crate = check_crate(&text).map_or_else(CrateCheck::Unusable, |()| CrateCheck::Usable);
        } else if let Ok(hints) = Document::parse(&text) {
            self.locations = Arc::new(locations(hints.root()));
        }
        Ok(())
    }
}

fn check_crate(text: &[u8]) -> Result<(), &'static str> {
    let document = Document::parse(text).map_err(|_| "is not JSON")?;
    let entity = |id: &str| document.root().list("@graph").find(|entity| entity.says("@id", id));
    let descriptor = entity(layout::RO_CRATE).ok_or("has no metadata descriptor")?;
    let about = descriptor.list("about").next().and_then(|about| about.get("@id").unwrap_or(about).as_str());
    let root = about.and_then(|id| entity(&id)).ok_or("has a descriptor that is not about a root entity")?;
    root.list("@type").any(|kind| kind.is("Dataset")).then_some(()).ok_or("has a root that is not a Dataset")
}

/// The protocol gives this file no shape, so a URL belongs to the digest beside it or above it.
fn locations(root: Node<'_>) -> HashMap<Digest, Vec<String>> {
    fn collect(node: Node<'_>, owner: Option<Digest>, found: &mut HashMap<Digest, Vec<String>>) {
        if let (Some(owner), Some(url)) = (owner, node.as_str().filter(|text| is_url(text))) {
            found.entry(owner).or_default().push(url.into());
        }
        let owner = node.members().find_map(|(_, value)| value.as_digest()).or(owner);
        for item in node.items() {
            collect(item, owner, found);
        }
        for (key, value) in node.members() {
            collect(value, key.as_digest().or(owner), found);
        }
    }
    let mut found = HashMap::new();
    collect(root, None, &mut found);
    found
}
