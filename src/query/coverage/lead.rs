//! The registry of leads. A lead changes neither the verdict nor a conclusion.

use serde::Serialize;

use crate::cap::words;
use crate::query::Mention;
use crate::verify::Explanation;

/// A link in a claim's evidence chain that a reviewer should look at.
#[derive(Clone, Debug, Serialize)]
pub struct Lead {
    /// Its stable code.
    pub code: LeadCode,
    /// What was seen. It may hold text from the bundle.
    pub message: String,
    /// The records that cause it, the one to look at first in front.
    pub records: Vec<Mention>,
}

impl Lead {
    /// The step of the chain that it is shown on.
    pub fn cause(&self) -> Option<crate::cap::Digest> {
        self.records.first().map(|record| record.digest)
    }
}

macro_rules! leads {
    ($($variant:ident = $code:literal, $headline:literal, $meaning:literal, $advice:literal;)+) => {
        words! {
            /// The stable name of a kind of lead.
            LeadCode { $($variant = $code),+ }
        }

        impl LeadCode {
            /// A few words for a row.
            pub fn headline(self) -> &'static str {
                match self { $(Self::$variant => $headline),+ }
            }

            /// What it means, and what to do.
            pub fn explanation(self) -> Explanation {
                match self { $(Self::$variant => Explanation { code: $code, meaning: $meaning, advice: $advice }),+ }
            }
        }
    };
}

leads! {
    NotObserved = "lead.not-observed", "nothing was observed",
        "An assessment reaches a conclusion, but none of its available evidence is an observed observation.",
        "Ask where the declared, inferred or attested values came from.";
    FailedRun = "lead.failed-run", "the run did not succeed",
        "An assessment reaches a conclusion from a run that did not succeed.",
        "Read the run's log to see whether its output was complete.";
    SelfAssessed = "lead.self-assessed", "the runner marked its own work",
        "The assessor is also an Agent of the run that it assesses.", "Recheck the judgment yourself.";
    UnverifiedSource = "lead.unverified-source", "the source cannot be checked",
        "A conclusion rests on evidence that is unavailable, names no raw source, or names one whose bytes were not verified here.",
        "Get the bytes and pass their folder with --blobs, or open the other artifact with --with.";
    ValueNotInSource = "lead.value-not-in-source", "a value is not in its source",
        "No number in an observed value's raw text rounds to that value. It may have been derived from them.",
        "Open the raw text and work out how the value follows from it.";
    Partial = "lead.partial", "only partly measured",
        "An assessment supports a claim, though its evidence has no value for one of the claim's reported measurements.",
        "Treat the unmeasured part of the claim as not assessed.";
    Arithmetic = "lead.arithmetic", "a judgment defies its tolerance",
        "Recomputed in exact decimals, a revealed criterion fails where the judgment supports, or holds where it challenges or contradicts.",
        "Compare the difference with the tolerance, and read the judgment's reason.";
    TargetMoved = "lead.target-moved", "the target is not the reported value",
        "The revealed policy compares with another value than the source reports.", "Check the reported value in the source itself.";
    SharedRun = "lead.shared-run", "one run is counted twice",
        "Two assessments of one claim bind the same execution.", "Count them as one run, not two.";
    Independence = "lead.independence", "not as independent as it says",
        "An assessment calls its implementation or data independent, but its run used the same bytes as the run behind another assessment.",
        "Do not count it as an independent replication in that dimension.";
    Fidelity = "lead.fidelity", "not the original experiment",
        "A conclusion comes from a procedure that calls itself approximate, a proxy, or a comparison across hardware.",
        "Decide whether the substitute can speak for the claim.";
    NotRun = "lead.not-run", "a planned run is missing",
        "A claim is assessed, but a procedure that was planned for it has no execution in the open bundles.",
        "Ask whether it was run, and what came out.";
    ProcedureChanged = "lead.procedure-changed", "changed since the plan",
        "A procedure differs from the open plan's version in more than its commitment.",
        "Compare the two bundles to see what changed.";
}
