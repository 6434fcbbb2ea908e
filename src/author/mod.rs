//! Making artifacts. All that is written here is verified before it takes its final name, and is
//! the same bytes for the same input.

mod assemble;
mod draft;
mod pack;
mod sign;

use std::fmt;
use std::io::Write;

use anyhow::{Context, Result};

pub use assemble::{Assembly, NewBlob, Sealed, external_reference};
pub use draft::build;
pub use pack::{pack, unpack};
pub use sign::{SigningKey, Statement, sign};

use crate::bundle::Output;
use crate::cap::text;
use crate::verify::{Finding, Report, Verdict};

/// The time to record: `SOURCE_DATE_EPOCH` if it is set, else the clock.
pub fn now() -> Result<String> {
    let time = match std::env::var("SOURCE_DATE_EPOCH").ok().filter(|value| !value.is_empty()) {
        Some(value) => value.trim().parse().ok().and_then(|seconds| jiff::Timestamp::from_second(seconds).ok()),
        None => Some(jiff::Timestamp::now()),
    };
    Ok(format!("{:.0}", time.context("SOURCE_DATE_EPOCH is not a number of seconds since 1970")?))
}

/// Errors that keep a bundle from being written.
#[derive(Debug)]
pub struct Invalid(pub Vec<Finding>);

impl Invalid {
    fn unless_valid(report: &Report) -> Result<(), Self> {
        match report.verdict() {
            Verdict::Invalid => Err(Self(report.findings.iter().filter(|it| it.is_error()).cloned().collect())),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = self.0.iter().take(10).map(|it| format!("{} {}: {}", it.code, it.location, it.message));
        write!(
            f,
            "nothing was written, because of {}: {}",
            text::count(self.0.len(), "error"),
            text::join(listed, "; ")
        )
    }
}

impl std::error::Error for Invalid {}

/// Writes an archive through `fill`, verifies it, and only then gives it its name.
pub fn publish(output: &Output, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Report> {
    let mut draft = output.draft()?;
    fill(&mut draft)?;
    let report = Report::open(draft.path())?;
    Invalid::unless_valid(&report)?;
    output.commit(draft)?;
    Ok(report)
}
