//! The matrix under a claim: reported measurements joined, by ID only, to values and judgments.

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::evidence::{Assessed, Criterion, Index, Judgment, Value};
use super::{Cell, Comparison, Row};
use crate::model::Record;

/// IDs should be unique. Where a producer reuses one everywhere, this keeps the join linear.
const MAX_UNASSESSED: usize = 100;
/// One measurement is held against this many criteria of a policy.
const MOST_CRITERIA: usize = 100;

pub(super) fn rows<'a>(
    claim: Record<'a>,
    reported: &[Rc<Value<'a>>],
    assessed: &[Assessed<'a>],
    index: &Index<'a>,
) -> Vec<Row> {
    let mut matrix = Matrix::default();
    for value in reported {
        matrix.add_row(value);
    }
    for (column, assessment) in assessed.iter().enumerate() {
        matrix.add_assessment(column, assessment, index);
    }
    for row in &mut matrix.rows {
        for comparison in row.values.iter_mut().filter_map(|cell| cell.comparison.as_mut()) {
            comparison.target_moved = row.reported.as_ref().is_some_and(|it| !it.equals(&comparison.target));
        }
        add_unassessed(row, claim, index);
    }
    matrix.rows
}

pub(super) fn shared_rows<'a>(collection: Record<'a>, index: &Index<'a>) -> Vec<Row> {
    rows(collection, index.values_in(collection), &[], index)
}

#[derive(Default)]
struct Matrix {
    rows: Vec<Row>,
    /// Two versions of a reported value are two rows with one ID.
    by_id: HashMap<String, Vec<usize>>,
}

impl Matrix {
    fn add_row(&mut self, value: &Value<'_>) {
        if let Some(id) = &value.id {
            self.by_id.entry_ref(id).or_default().push(self.rows.len());
        }
        self.rows.push(Row {
            id: value.id.clone(),
            metric: value.metric.clone(),
            reported: value.reported.then(|| value.quantity.clone()),
            reported_in: value.reported.then(|| value.observation.into()),
            values: Vec::new(),
            more_values: 0,
        });
    }

    /// Puts a cell in the rows with this ID. A value that answers no reported one gets its own row.
    fn add_cell(&mut self, id: Option<&String>, value: Option<&Value<'_>>, cell: &Cell) {
        match (id.and_then(|id| self.by_id.get(id)), value) {
            (Some(rows), _) => {
                rows.iter().take(MAX_UNASSESSED).for_each(|&row| self.rows[row].values.push(cell.clone()))
            }
            (None, Some(value)) => {
                self.add_row(value);
                if let Some(row) = self.rows.last_mut() {
                    row.values.push(cell.clone());
                }
            }
            (None, None) => {}
        }
    }

    fn add_assessment<'a>(&mut self, column: usize, assessed: &Assessed<'a>, index: &Index<'a>) {
        let mut by_id: HashMap<&String, Vec<Option<&Criterion>>> = HashMap::new();
        for criterion in &assessed.criteria {
            if let Some(id) = &criterion.measurement {
                by_id.entry(id).or_default().push(Some(criterion));
            }
        }
        let lone = assessed.lone_criterion();
        // A value gets a cell for each criterion that applies to it, and one if none does.
        let only_lone = [lone];
        let criteria = |id: Option<&String>| {
            id.and_then(|id| by_id.get(id)).map_or(&only_lone[..], Vec::as_slice).iter().copied().take(MOST_CRITERIA)
        };
        let cell = |value: Option<&Value<'a>>, criterion: Option<&Criterion>, judged_in: Option<Record<'a>>| Cell {
            assessment: Some(column),
            comparison: criterion.map(|criterion| Comparison::new(criterion, value.map(|value| &value.quantity))),
            ..plain_cell(value, judged_in)
        };
        let mut values: HashMap<&String, Vec<&Rc<Value<'a>>>> = HashMap::new();
        for value in &assessed.values {
            if let Some(id) = &value.id {
                values.entry(id).or_default().push(value);
            }
        }
        let (mut placed, mut answered) = (HashSet::new(), HashSet::new());
        for judgment in &assessed.components {
            let Some(id) = &judgment.measurement else { continue };
            // A judgment is of the values that it cites, else of those that its assessment does.
            let mut judged = cited(judgment, id, index);
            if judged.is_empty() {
                judged = values.get(id).cloned().unwrap_or_default();
            }
            if judged.is_empty() && lone.is_some_and(|it| it.measurement.as_ref() == Some(id)) {
                judged.extend(&assessed.values);
            }
            if judged.is_empty() {
                let criterion = by_id.get(id).and_then(|all| all[0]);
                self.add_cell(Some(id), None, &cell(None, criterion, Some(judgment.record)));
            }
            for value in judged {
                placed.insert(Rc::as_ptr(value));
                for criterion in criteria(Some(id)) {
                    self.add_cell(Some(id), Some(value), &cell(Some(value), criterion, Some(judgment.record)));
                }
            }
            answered.insert(id);
        }
        for value in assessed.values.iter().filter(|value| !placed.contains(&Rc::as_ptr(value))) {
            let id = value.id.as_ref().or_else(|| lone?.measurement.as_ref());
            for criterion in criteria(id) {
                self.add_cell(id, Some(value), &cell(Some(value), criterion, lone.map(|_| assessed.record)));
            }
            answered.extend(id);
        }
        // A tolerance is worth showing even where nothing was measured.
        for criterion in &assessed.criteria {
            if let Some(id) = criterion.measurement.as_ref().filter(|id| answered.insert(id)) {
                self.add_cell(Some(id), None, &cell(None, Some(criterion), None));
            }
        }
    }
}

fn cited<'i, 'a>(judgment: &Judgment<'a>, id: &String, index: &'i Index<'a>) -> Vec<&'i Rc<Value<'a>>> {
    // Whichever list is shorter, so that neither a large collection nor a reused ID is walked often.
    let (with_id, in_evidence) = (index.values_of(id), judgment.evidence.iter().map(|&it| index.values_in(it)));
    let mut found: Vec<_> = if with_id.len() < in_evidence.clone().map(<[_]>::len).sum() {
        with_id.iter().filter(|value| judgment.evidence.contains(&value.observation)).collect()
    } else {
        in_evidence.flatten().filter(|value| value.id.as_ref() == Some(id)).collect()
    };
    found.retain(|value| !value.reported);
    found
}

fn plain_cell(value: Option<&Value<'_>>, judged_in: Option<Record<'_>>) -> Cell {
    Cell {
        observation: value.map(|value| value.observation.into()),
        value: value.map(|value| value.quantity.clone()),
        basis: value.and_then(|value| value.observation.basis()),
        judgment: judged_in.and_then(Record::conclusion),
        judged_in: judged_in.map(Into::into),
        ..Cell::default()
    }
}

/// Adds the values and judgments with this row's ID that no assessment of the claim takes up.
fn add_unassessed<'a>(row: &mut Row, owner: Record<'a>, index: &Index<'a>) {
    let Some(id) = row.id.clone() else { return };
    let mentioned = |cell: &Cell| [&cell.observation, &cell.judged_in].map(|it| it.as_ref().map(|it| it.digest));
    let mut shown: HashSet<_> = row.values.iter().flat_map(mentioned).flatten().collect();
    let room = shown.len() + MAX_UNASSESSED;
    for judgment in index.judgments_of(&id).iter().take(room) {
        if index.is_linked(owner, judgment.record) && shown.insert(judgment.record.digest()) {
            let value = cited(judgment, &id, index).first().map(|value| &***value);
            shown.extend(value.map(|value| value.observation.digest()));
            row.values.push(plain_cell(value, Some(judgment.record)));
        }
    }
    let values = index.values_of(&id);
    let unshown = |value: &&Rc<Value<'a>>| {
        !value.reported && !shown.contains(&value.observation.digest()) && index.is_linked(owner, value.observation)
    };
    row.values.extend(values.iter().take(room).filter(unshown).map(|value| plain_cell(Some(value), None)));
    row.more_values = values.len().saturating_sub(room);
}
