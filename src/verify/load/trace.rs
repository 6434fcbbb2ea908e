//! Checking a blob as an event stream while it goes by, in case the manifest calls it a trace.

use std::mem;

use crate::bundle::limits;
use crate::cap::json::{Document, Kind, Tape};
use crate::cap::names;
use crate::model::TraceScan;

#[derive(Default)]
pub(super) struct TraceScanner {
    /// Set once nothing that follows can change the result.
    settled: Option<TraceScan>,
    unfinished_line: Vec<u8>,
    lines: u64,
    events: u64,
    last_sequence: Option<f64>,
    tape: Tape,
}

impl TraceScanner {
    pub fn update(&mut self, mut bytes: &[u8]) {
        if self.lines == 0 && self.unfinished_line.is_empty() && self.settled.is_none() {
            // 0xEF starts a byte order mark.
            let could_be_event = matches!(bytes.trim_ascii_start().first(), None | Some(b'{' | 0xef));
            self.settled = (!could_be_event).then_some(TraceScan::NotEvents);
        }
        while self.settled.is_none() && !bytes.is_empty() {
            let end = memchr::memchr(b'\n', bytes);
            let (piece, rest) = end.map_or((bytes, &[][..]), |end| (&bytes[..end], &bytes[end + 1..]));
            bytes = rest;
            if self.unfinished_line.len() + piece.len() > limits::TRACE_LINE {
                self.settled = Some(TraceScan::LineTooLong);
            } else if end.is_some() && self.unfinished_line.is_empty() {
                self.line(piece);
            } else {
                self.unfinished_line.extend_from_slice(piece);
                if end.is_some() {
                    let line = mem::take(&mut self.unfinished_line);
                    self.line(&line);
                }
            }
        }
    }

    pub fn finish(mut self) -> TraceScan {
        if self.settled.is_none() {
            let line = mem::take(&mut self.unfinished_line);
            self.line(&line);
        }
        let whole = if self.events == 0 { TraceScan::NotEvents } else { TraceScan::Events(self.events) };
        self.settled.unwrap_or(whole)
    }

    fn line(&mut self, line: &[u8]) {
        self.lines += 1;
        if line.trim_ascii().is_empty() {
            return;
        }
        let document = Document::parse_with(line, mem::take(&mut self.tape)).ok();
        let event = document.as_ref().map(Document::root).filter(|root| root.get(names::EVENT_TYPE).is_some());
        let Some(event) = event else {
            let broken = TraceScan::Broken(self.lines, "is not an object with an eventType");
            self.settled = Some(if self.events == 0 { TraceScan::NotEvents } else { broken });
            return;
        };
        let number = event.get("sequence").filter(|value| value.kind() == Kind::Number);
        let sequence: Option<f64> = number.and_then(|value| value.raw().parse().ok());
        let fault = match sequence {
            _ if event.get("occurredAt").is_none() => Some("has no occurredAt"),
            None => Some("has no sequence number"),
            Some(_) if sequence <= self.last_sequence => Some("has a sequence number that does not rise"),
            Some(_) => None,
        };
        self.settled = fault.map(|fault| TraceScan::Broken(self.lines, fault));
        (self.last_sequence, self.events) = (sequence, self.events + 1);
        self.tape = document.map(Document::into_tape).unwrap_or_default();
    }
}
