//! The keys that this user trusts. Only the user adds to them: nothing in or beside a bundle can.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::bundle::Store;
use crate::cap::{PublicKey, text};

/// A key, with the user's name for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrustedKey {
    /// The name.
    pub name: String,
    /// The key.
    #[serde(rename = "publicKey")]
    pub key: PublicKey,
}

/// Trusted keys.
#[derive(Clone, Debug, Default)]
pub struct Trust(Vec<TrustedKey>);

impl Trust {
    /// Trusts one more key, unless it is trusted already.
    pub fn add(&mut self, name: impl Into<String>, key: PublicKey) {
        if self.name_of(key).is_none() {
            self.0.push(TrustedKey { name: name.into(), key });
        }
    }

    /// All of them.
    pub fn keys(&self) -> &[TrustedKey] {
        &self.0
    }

    /// The name of `key`, if it is trusted.
    pub fn name_of(&self, key: PublicKey) -> Option<&str> {
        self.0.iter().find(|trusted| trusted.key == key).map(|trusted| &*trusted.name)
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Keys {
    keys: Vec<TrustedKey>,
}

/// The file that keeps trusted keys.
#[derive(Clone, Debug)]
pub struct TrustStore(Store);

impl TrustStore {
    /// The store in a config folder.
    pub fn in_folder(folder: &Path) -> Self {
        Self(Store::new(folder.join("trusted-keys.json"), 1))
    }

    /// Reads the keys. No file means none.
    pub fn load(&self) -> Result<Trust> {
        Ok(Trust(self.0.load::<Keys>()?.keys))
    }

    /// Trusts `key` from now on. False if it was trusted already.
    pub fn add(&self, name: &str, key: PublicKey) -> Result<bool> {
        let name = name.trim();
        ensure!(!name.is_empty(), "a trusted key needs a name");
        self.change(|trust| {
            let fresh = trust.name_of(key).is_none();
            if fresh && trust.0.iter().any(|other| other.name == name) {
                bail!("another trusted key is called {}; choose another name", text::quoted(name));
            }
            trust.add(name, key);
            Ok(fresh)
        })
    }

    /// Stops trusting the key with this name or digest prefix.
    pub fn remove(&self, name: &str) -> Result<TrustedKey> {
        self.change(|Trust(keys)| {
            let by_digest: Vec<_> = (0..keys.len())
                .filter(|&index| name.len() >= 4 && keys[index].key.digest().starts_with(name))
                .collect();
            match (keys.iter().position(|it| it.name == name), &by_digest[..]) {
                (Some(index), _) | (None, &[index]) => Ok(keys.remove(index)),
                (None, []) => bail!("no trusted key is called {}; see `caplens trust list`", text::quoted(name)),
                (None, _) => bail!("several trusted keys start with {name}; give more digits"),
            }
        })
    }

    fn change<T>(&self, change: impl FnOnce(&mut Trust) -> Result<T>) -> Result<T> {
        self.0.change(|Keys { keys }| {
            let mut trust = Trust(std::mem::take(keys));
            let result = change(&mut trust);
            *keys = trust.0;
            result
        })
    }
}
