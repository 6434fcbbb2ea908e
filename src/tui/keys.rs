//! The one key table. Dispatch, the footer, the help page and the docs all read it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::cap::{text, words};

macro_rules! actions {
    ($($group:literal { $($variant:ident = $name:literal, $keys:literal, $help:literal;)+ })+) => {
        words! {
            /// What a key can do. The words are those of the config file.
            Action { $($($variant = $name),+),+ }
        }

        /// Each group's actions, with their default keys and what they do.
        const TABLE: &[(&str, &[(Action, &str, &str)])] = &[$(($group, &[$((Action::$variant, $keys, $help)),+])),+];
    };
}

actions! {
    "Move" {
        Down = "down", "j down", "Next row";
        Up = "up", "k up", "Previous row";
        Left = "left", "h left", "Fold, previous column, or walk the graph downstream";
        Right = "right", "l right", "Unfold, next column, or walk the graph upstream";
        Top = "top", "g home", "First row";
        Bottom = "bottom", "G end", "Last row";
        HalfDown = "half-page-down", "ctrl-d", "Half a page down";
        HalfUp = "half-page-up", "ctrl-u", "Half a page up";
        PageDown = "page-down", "pagedown", "A page down";
        PageUp = "page-up", "pageup", "A page up";
        Focus = "focus", "tab backtab", "Move between the two halves of a pane";
        Fold = "fold", "space", "Fold or unfold";
    }
    "Go" {
        Open = "open", "enter", "Follow the link, or step into the details";
        Escape = "escape", "esc", "Clear the search, or go up. It never quits";
        Back = "back", "[ backspace", "Back to where you were";
        Forward = "forward", "]", "Forward again";
        GoTo = "go-to", "ctrl-p", "Go to any record, blob or pane by name";
        Card = "card", "i", "Open the selected record's card";
        Relation = "relation", "o", "In the graph, open the Relation behind an edge";
        Chain = "chain", "e", "Evidence chain: where this came from";
        Dependants = "dependants", "E", "What rests on this";
        Resume = "resume", "R", "Go to where you stopped last time";
    }
    "Panes" {
        Manifest = "manifest", "1", "The six answers, and what the bundle declares";
        Records = "records", "2", "Every record";
        Graph = "graph", "3", "The edges around the selected record";
        Attestations = "attestations", "4", "Signatures";
        Coverage = "coverage", "5", "Claims, measurements and leads";
        Blobs = "blobs", "6", "Data, code and logs";
        Findings = "findings", "7", "What is wrong or unchecked";
        Set = "set", "8", "The open bundles, and how they link";
    }
    "Look" {
        Search = "search", "/", "Filter a list, or search a text";
        Next = "next", "n", "Next match; in a chain, next step";
        Previous = "previous", "N", "Previous match or step";
        Jump = "jump", ":", "In a blob, go to a line, a percentage or an offset";
        Problems = "problems", "!", "Show problems only";
        Vary = "view", "v", "Another arrangement, order or view";
        Json = "json", "J", "A record as JSON, or as a card";
        Zoom = "zoom", "+", "Give one half the whole screen";
        Copy = "copy", "y", "Copy the selected value";
        Reveal = "show-value", "Y", "Show the value alone, to select it by hand";
        Mouse = "mouse", "M", "Turn the mouse off or on";
    }
    "Audit" {
        Check = "check", "c", "Mark as checked";
        Question = "question", "d", "Mark as questioned (in doubt)";
        Reject = "reject", "x", "Mark as rejected";
        Note = "note", "a", "Add or edit a mark's note";
        Unmark = "unmark", "z", "Remove the mark";
        Undo = "undo", "u", "Undo the last change of marks";
        Unmarked = "next-unmarked", ".", "In a chain, go to the next unmarked step";
        Conclude = "conclude", "C", "State your own conclusion on a claim";
        Trust = "trust", "t", "Trust the selected signer's key";
    }
    "Files" {
        Add = "open-bundle", "O", "Open another bundle beside these";
        NextBundle = "next-bundle", "b", "Put the next open bundle in focus";
        Compare = "compare", "=", "Compare with another open bundle";
        Save = "save", "s", "Save verified bytes; on a run, its rerun kit";
        Receipt = "receipt", "L", "Save the selected record's lineage receipt";
        Report = "report", "r", "Write an audit report";
    }
    "Program" {
        Help = "help", "? f1", "This help";
        Suspend = "suspend", "ctrl-z", "Suspend";
        Quit = "quit", "q ctrl-c", "Quit";
    }
}

/// A key with its modifiers. Shift is part of a character, so `G` is not `shift-g` as well.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(KeyCode, KeyModifiers);

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        // Windows reports AltGr, with which many layouts type `[`, as Ctrl and Alt together.
        let alt_gr = KeyModifiers::CONTROL | KeyModifiers::ALT;
        match event.code {
            KeyCode::Char(_) if event.modifiers.contains(alt_gr) => Self(event.code, KeyModifiers::NONE),
            KeyCode::Char(_) | KeyCode::BackTab => Self(event.code, event.modifiers - KeyModifiers::SHIFT),
            code => Self(code, event.modifiers),
        }
    }
}

impl From<Key> for KeyEvent {
    fn from(Key(code, modifiers): Key) -> Self {
        Self::new(code, modifiers)
    }
}

impl Key {
    /// Reads one character, or a name such as `enter` or `ctrl-d`.
    pub fn parse(name: &str) -> Result<Self> {
        if let [only] = name.chars().collect::<Vec<_>>()[..] {
            return Ok(Self(KeyCode::Char(only), KeyModifiers::NONE));
        }
        let combination = crokey::parse(name)
            .ok()
            .filter(|it| it.codes.len() == 1)
            .with_context(|| format!("{} is not a key", text::quoted(name)))?;
        Ok(KeyEvent::new(*combination.codes.first(), combination.modifiers).into())
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (modifier, name) in
            [(KeyModifiers::CONTROL, "Ctrl-"), (KeyModifiers::ALT, "Alt-"), (KeyModifiers::SHIFT, "Shift-")]
        {
            if self.1.contains(modifier) {
                f.write_str(name)?;
            }
        }
        match self.0 {
            KeyCode::Char(' ') => f.write_str("Space"),
            KeyCode::Char(c) if self.1.contains(KeyModifiers::CONTROL) => write!(f, "{}", c.to_uppercase()),
            KeyCode::Char(c) => write!(f, "{c}"),
            KeyCode::BackTab => f.write_str("Shift-Tab"),
            KeyCode::F(number) => write!(f, "F{number}"),
            other => write!(f, "{other:?}"),
        }
    }
}

/// Which keys do what.
#[derive(Clone, Debug, PartialEq)]
pub struct Keymap(Vec<(Key, Action)>);

/// An action, its keys and what it does.
pub type Entry = (Action, Vec<Key>, &'static str);

impl Keymap {
    /// The default keys, but for the actions in `changes`. A key with two actions is refused.
    pub fn new(changes: &BTreeMap<Action, Vec<String>>) -> Result<Self> {
        let mut map: Vec<(Key, Action)> = Vec::new();
        for &(action, defaults, _) in TABLE.iter().flat_map(|(_, actions)| *actions) {
            let defaults = defaults.split(' ').map(String::from).collect();
            for name in changes.get(&action).unwrap_or(&defaults) {
                let key = Key::parse(name).with_context(|| format!("keys.{action}"))?;
                if let Some((_, other)) = map.iter().find(|(taken, other)| *taken == key && *other != action) {
                    bail!("the key {key} is given to both {other} and {action}; give one of them another");
                }
                map.push((key, action));
            }
        }
        anyhow::ensure!(map.iter().any(|(_, action)| *action == Action::Quit), "keys.quit needs a key");
        Ok(Self(map))
    }

    pub fn action(&self, key: Key) -> Option<Action> {
        self.0.iter().find(|(known, _)| *known == key).map(|(_, action)| *action)
    }

    fn keys(&self, action: Action) -> impl Iterator<Item = Key> {
        self.0.iter().filter(move |(_, own)| *own == action).map(|(key, _)| *key)
    }

    /// The name of an action's first key, for hints.
    pub fn name(&self, action: Action) -> String {
        self.keys(action).next().map_or(format!("({action})"), |key| key.to_string())
    }

    /// Each group's name and entries.
    pub fn groups(&self) -> impl Iterator<Item = (&'static str, Vec<Entry>)> {
        TABLE.iter().map(|(group, actions)| {
            (*group, actions.iter().map(|&(action, _, help)| (action, self.keys(action).collect(), help)).collect())
        })
    }
}

impl Default for Keymap {
    fn default() -> Self {
        // A test shows that the default table has no clash.
        Self::new(&BTreeMap::new()).unwrap_or(Self(Vec::new()))
    }
}

/// The default keys as Markdown tables, for the docs.
pub fn reference() -> String {
    let table = |(group, actions): (&str, Vec<Entry>)| {
        let row = |(action, keys, help): Entry| {
            format!("| {} | {help} | `{action}` |\n", text::join(keys.iter().map(|key| format!("`{key}`")), " "))
        };
        format!(
            "## {group}\n\n| Keys | What it does | In the config |\n| --- | --- | --- |\n{}",
            actions.into_iter().map(row).collect::<String>()
        )
    };
    text::join(Keymap::default().groups().map(table), "\n")
}
