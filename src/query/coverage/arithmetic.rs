//! Recomputing a revealed criterion, in exact decimals.

use bigdecimal::{BigDecimal, ToPrimitive};
use serde::Serialize;

use super::evidence::Criterion;
use crate::cap::decimal;
use crate::model::Quantity;

/// A value against a revealed criterion.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    /// The criterion's operator.
    pub operator: String,
    /// The value that the policy compares with.
    pub target: Quantity,
    /// The tolerance.
    pub tolerance: Quantity,
    /// The value less the target, exactly.
    pub difference: Option<String>,
    /// Whether that is within the tolerance.
    pub within: Option<bool>,
    /// Why those two are absent.
    pub not_recomputed: Option<&'static str>,
    /// The target is not the reported value that this stands beside.
    pub target_moved: bool,
    /// The difference in tolerances. Only for drawing.
    #[serde(skip)]
    pub deviation: Option<f64>,
}

impl Comparison {
    pub(super) fn new(criterion: &Criterion, value: Option<&Quantity>) -> Self {
        let result = recompute(criterion, value);
        let numbers = result.as_ref().ok();
        let ratio = |(difference, tolerance): &(BigDecimal, BigDecimal)| {
            Some(difference.to_f64()? / tolerance.to_f64()?).map(|ratio| if ratio.is_nan() { 0.0 } else { ratio })
        };
        Self {
            operator: criterion.operator.clone(),
            target: criterion.target.clone(),
            tolerance: criterion.tolerance.clone(),
            difference: numbers.map(|(difference, _)| difference.normalized().to_plain_string()),
            within: numbers.map(|(difference, tolerance)| difference.abs() <= *tolerance),
            deviation: numbers.and_then(ratio),
            not_recomputed: result.err(),
            target_moved: false,
        }
    }

    /// `±0.01`, or the operator and its operand.
    pub fn rule(&self) -> String {
        match &*self.operator {
            ABSOLUTE => format!("±{}", self.tolerance),
            other => format!("{other} {}", self.tolerance),
        }
    }

    /// `off by 0.00000001, within ±0.01`, or why that cannot be said.
    pub fn outcome(&self) -> String {
        let outcome = match (self.difference.as_deref(), self.within) {
            (Some("0"), Some(true)) => format!("equal, within {}", self.rule()),
            (Some(difference), Some(true)) => format!("off by {difference}, within {}", self.rule()),
            (Some(difference), _) => format!("off by {difference}, outside {}", self.rule()),
            _ => format!("not recomputed against {}: {}", self.rule(), self.not_recomputed.unwrap_or_default()),
        };
        if self.target_moved {
            format!("held against {}, not the reported value: {outcome}", self.target)
        } else {
            outcome
        }
    }
}

const ABSOLUTE: &str = "absoluteDifferenceLte";

/// The difference and the tolerance.
fn recompute(criterion: &Criterion, value: Option<&Quantity>) -> Result<(BigDecimal, BigDecimal), &'static str> {
    let Criterion { operator, target, tolerance, .. } = criterion;
    let value = value.ok_or("no value")?;
    if operator != ABSOLUTE {
        return Err("unknown operator");
    }
    let in_points = target.unit.as_deref() == Some("percent") && tolerance.unit.as_deref() == Some("percentage-point");
    if value.unit != target.unit || tolerance.unit != target.unit && !in_points {
        return Err("units differ");
    }
    let exact = |quantity: &Quantity| decimal::exact(&quantity.decimal).ok_or("too large, or not a decimal");
    Ok((exact(value)? - exact(target)?, exact(tolerance)?))
}
