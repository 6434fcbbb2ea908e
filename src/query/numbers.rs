//! Finding reported values in raw text, in one streamed pass however many values there are.

use std::collections::BTreeMap;
use std::io;

use bigdecimal::BigDecimal;
use hashbrown::{HashMap, HashSet};

use crate::bundle::{self, Meter, Stored};
use crate::cap::decimal;
use crate::model::{Quantity, distinct};

/// A run of number characters longer than this is cut, so that memory stays bounded.
const LONGEST_RUN: usize = 4096;
/// This many numbers are remembered, so that one that is repeated is not worked out again.
const REMEMBERED: usize = 4096;
const UNICODE_MINUS: &[u8] = "−".as_bytes();

/// Where a number that rounds to a value stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sighting {
    /// Its first byte.
    pub offset: u64,
    /// Its length in bytes.
    pub length: usize,
    /// It equals the value without rounding.
    pub exact: bool,
}

/// One way that a value may be written: as itself, or a percentage as a fraction.
struct Target {
    value: usize,
    exact: BigDecimal,
    approximate: f64,
}

/// For each value, the first number in `text` that equals it, else the first that rounds to it.
pub fn find(text: &Stored, values: &[Quantity], meter: &Meter) -> io::Result<Vec<Option<Sighting>>> {
    let unique = distinct(values.iter());
    let found: HashMap<_, _> = unique.iter().zip(find_unique(text, &unique, meter)?).collect();
    Ok(values.iter().map(|value| found[&value]).collect())
}

fn find_unique(text: &Stored, values: &[&Quantity], meter: &Meter) -> io::Result<Vec<Option<Sighting>>> {
    let mut search = Search::new(values);
    let (mut reader, mut window, mut offset) = (text.reader(), Vec::new(), 0);
    let mut done = false;
    let result = bundle::drain(&mut reader, |piece| {
        meter.check()?;
        window.extend_from_slice(piece);
        // A number may go on in the next piece, and what stands before it decides its sign.
        let tail = window.iter().rev().take(LONGEST_RUN).take_while(|&&byte| byte > b' ' && byte != b',').count();
        let whole = window.len() - tail % LONGEST_RUN;
        search.scan(&window[..whole], offset);
        window.drain(..whole);
        offset += whole as u64;
        done = search.unsettled == 0;
        if done { Err(io::ErrorKind::Other.into()) } else { Ok(()) }
    });
    if !done {
        result?;
        search.scan(&window, offset);
    }
    Ok(search.sightings)
}

struct Search {
    /// By the number of decimal places, which sets how near a number must be; each list is sorted.
    targets: Vec<(BigDecimal, f64, Vec<Target>)>,
    sightings: Vec<Option<Sighting>>,
    unsettled: usize,
    /// Numbers that floats could not rule out, by sign.
    worked_out: [HashSet<String>; 2],
}

impl Search {
    fn new(values: &[&Quantity]) -> Self {
        let mut by_places: BTreeMap<i64, Vec<Target>> = BTreeMap::new();
        let mut unsettled = 0;
        for (value, quantity) in values.iter().enumerate() {
            let Some((digits, places)) = decimal::exact(&quantity.decimal).map(BigDecimal::into_bigint_and_scale)
            else {
                continue;
            };
            let is_percent = matches!(quantity.unit.as_deref(), Some("percent" | "%"));
            for places in [places].into_iter().chain(is_percent.then_some(places + 2)) {
                let approximate = format!("{digits}e{}", -places).parse().unwrap_or_default();
                by_places.entry(places).or_default().push(Target {
                    value,
                    exact: BigDecimal::new(digits.clone(), places),
                    approximate,
                });
            }
            unsettled += 1;
        }
        let prepare = |(places, mut targets): (i64, Vec<Target>)| {
            targets.sort_by(|a, b| a.approximate.total_cmp(&b.approximate));
            // An infinite reach would rule nothing out.
            let approximate_half = (0.5 * 10f64.powi(-places as i32)).min(f64::MAX / 2.0);
            (BigDecimal::new(5.into(), places + 1), approximate_half, targets)
        };
        Self {
            targets: by_places.into_iter().map(prepare).collect(),
            sightings: vec![None; values.len()],
            unsettled,
            worked_out: Default::default(),
        }
    }

    fn scan(&mut self, text: &[u8], offset: u64) {
        let digits_end = |from: usize| from + text[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let digit_at = |at: usize| text.get(at).is_some_and(u8::is_ascii_digit);
        let exponent_end = |at: usize| {
            let digits = at + 1 + usize::from(matches!(text.get(at + 1), Some(b'+' | b'-')));
            (matches!(text.get(at), Some(b'e' | b'E')) && digit_at(digits)).then(|| digits_end(digits))
        };
        let mut at = 0;
        while let Some(skipped) = text[at..].iter().position(u8::is_ascii_digit) {
            let mut start = at + skipped;
            let mut end = digits_end(start);
            if start > at
                && text[start - 1] == b'.'
                && !(start > 1 && text[start - 2].is_ascii_alphanumeric() || text[..start].ends_with(b".."))
            {
                start -= 1;
            } else if text.get(end) == Some(&b'.') && (digit_at(end + 1) || exponent_end(end + 1).is_some()) {
                end = digits_end(end + 1);
            } else if ends_in_a_word(&text[..start]) {
                at = exponent_end(end).unwrap_or(end);
                continue;
            }
            end = exponent_end(end).unwrap_or(end);
            // A dash between two numbers is a range or a date, not a sign.
            let sign = match &text[..start] {
                [.., before, b'-'] if before.is_ascii_digit() => 0,
                [.., b'-'] => 1,
                before if before.ends_with(UNICODE_MINUS) => UNICODE_MINUS.len(),
                _ => 0,
            };
            let place = Sighting { offset: offset + (start - sign) as u64, length: end - start + sign, exact: false };
            self.number(str::from_utf8(&text[start..end]).unwrap_or_default(), sign > 0, place);
            at = end;
        }
    }

    /// Floats only rule candidates out, with room to spare. Exact decimals decide.
    fn number(&mut self, unsigned: &str, negative: bool, place: Sighting) {
        let Ok(magnitude) = unsigned.parse::<f64>() else { return };
        let number = if negative { -magnitude } else { magnitude };
        let room = (magnitude * 1e-14).min(f64::MAX) + f64::MIN_POSITIVE;
        let (worked_out, mut is_new) = (&mut self.worked_out[usize::from(negative)], false);
        for (half_unit, approximate_half, targets) in &self.targets {
            let reach = approximate_half * 1.001 + room;
            let first = targets.partition_point(|target| target.approximate < number - reach);
            for target in targets[first..].iter().take_while(|target| target.approximate <= number + reach) {
                let best = &mut self.sightings[target.value];
                if best.is_some_and(|best| best.exact || target.approximate != number) {
                    continue;
                }
                if worked_out.len() > REMEMBERED {
                    worked_out.clear();
                }
                is_new = is_new || worked_out.insert(unsigned.into());
                let Some(exact) = is_new.then(|| decimal::exact(unsigned)).flatten() else { return };
                let distance = (if negative { -exact } else { exact } - &target.exact).abs();
                if distance == 0 {
                    *best = Some(Sighting { exact: true, ..place });
                    self.unsettled -= 1;
                } else if distance <= *half_unit {
                    best.get_or_insert(place);
                }
            }
        }
    }
}

/// Whether whole digits after this text are part of a name, as in `sha256`. The letter that ends an
/// escape or a colour code is no word.
fn ends_in_a_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', _] | [.., b'0'..=b'9' | b'[', b'm'] => false,
        _ => before.last().is_some_and(u8::is_ascii_alphabetic),
    }
}
