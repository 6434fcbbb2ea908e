//! An auditor's own work: marks, the place where she stopped, reports and signed reviews.

mod marks;
mod recent;
pub mod report;
mod review;

pub use marks::{Change, Mark, MarkStore, Marks, Opinion, Seen, Target};
pub use recent::{Recent, Visit};
pub use review::review;
