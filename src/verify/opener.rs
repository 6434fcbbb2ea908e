//! Opening several bundles under one user's keys and options.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::{Options, Report, Trust};
use crate::bundle::Source;

/// How bundles are loaded and judged.
#[derive(Clone, Default)]
pub struct Opener {
    /// The keys that the user trusts.
    pub trust: Trust,
    /// How to load.
    pub options: Options,
    /// Whether it is an error that no trusted key has signed.
    pub require_trusted: bool,
}

impl Opener {
    /// Loads a bundle, and judges it by itself.
    pub fn alone(&self, source: &Source) -> Result<Report> {
        let bundle =
            super::load(source, &self.options).with_context(|| format!("cannot read {}", source.path().display()))?;
        Ok(Report::alone(Arc::new(bundle), &self.trust))
    }

    /// Judges it again beside `others`, which may include it. All must come from [`alone`](Self::alone).
    pub fn among(&self, report: &Report, others: &[Report]) -> Report {
        let mut report = report.among(others, &self.trust);
        if self.require_trusted && report.artifact().stage != crate::model::Stage::Reading {
            report.require_trusted();
        }
        report
    }
}
