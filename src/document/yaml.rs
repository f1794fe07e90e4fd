//! Builds a [`Node`] tree from YAML events, within limits on nesting and aliases.

use foldhash::{HashMap, HashSet};
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::value::{Node, Value};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::limits;

/// Says what is wrong on a `line` of some frontmatter.
pub fn invalid(line: usize, cause: &str) -> Diagnostic {
    Diagnostic::at_line(
        line,
        Rule::Frontmatter,
        format!("invalid frontmatter: {cause}"),
    )
}

/// Parses `text`, which starts on `first_line` of its file. Several documents are a fault, since
/// only one can give a file its fields.
pub fn parse(text: &str, first_line: usize) -> Result<Node, Diagnostic> {
    parse_strictly(text, first_line)
        .or_else(|fault| parse_strictly(&indent_brackets(text), first_line).map_err(|_| fault))
}

/// The specification wants a closing bracket indented past its key. Common parsers do not, and so
/// real files often end a list the way JSON does.
fn indent_brackets(text: &str) -> String {
    let (mut indented, mut open) = (String::with_capacity(text.len()), 0usize);
    for line in text.split_inclusive('\n') {
        indented.extend([if open > 0 { " " } else { "" }, line]);
        let trimmed = line.trim();
        open = open.saturating_sub(trimmed.starts_with([']', '}']).into())
            + usize::from(trimmed.ends_with(['[', '{']));
    }
    indented
}

fn parse_strictly(text: &str, first_line: usize) -> Result<Node, Diagnostic> {
    let mut builder = Builder::default();
    let mut found = Node::default();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|cause| {
            invalid(
                first_line + cause.marker().line().saturating_sub(1),
                cause.info(),
            )
        })?;
        let line = first_line + span.start.line().saturating_sub(1);
        let root = builder
            .take(event, line)
            .map_err(|cause| invalid(line, &cause))?;
        if let Some(root) = root.filter(|root| !matches!(root.value, Value::Null)) {
            if !matches!(found.value, Value::Null) {
                return Err(invalid(
                    root.line,
                    "a second YAML document starts here; give it a file of its own",
                ));
            }
            found = root;
        }
    }
    Ok(found)
}

#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    /// Each anchored value with its size and depth.
    anchors: HashMap<usize, (Node, usize, usize)>,
    copied: usize,
}

/// A list or mapping whose end is yet to come.
struct Open {
    node: Node,
    anchor: usize,
    key: Option<(String, usize)>,
}

impl Builder {
    /// Returns the root once it is complete.
    fn take(&mut self, event: Event, line: usize) -> Result<Option<Node>, String> {
        let (node, anchor) = match event {
            Event::Scalar(text, ScalarStyle::Plain, anchor, _) => {
                let is_null = matches!(&*text, "" | "~" | "null" | "Null" | "NULL");
                (
                    Node {
                        line,
                        value: if is_null {
                            Value::Null
                        } else {
                            Value::Plain(text.into())
                        },
                    },
                    anchor,
                )
            }
            Event::Scalar(text, _, anchor, _) => (
                Node {
                    line,
                    value: Value::Quoted(text.into()),
                },
                anchor,
            ),
            Event::SequenceStart(anchor, _) => {
                return self.begin(Value::List(Vec::new()), anchor, line);
            }
            Event::MappingStart(anchor, _) => {
                return self.begin(Value::Map(Vec::new()), anchor, line);
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Open { node, anchor, .. } = self.open.pop().ok_or("unbalanced collection")?;
                (resolve_keys(node)?, anchor)
            }
            Event::Alias(anchor) => {
                let &(_, size, depth) = self
                    .anchors
                    .get(&anchor)
                    .ok_or("an alias refers to itself")?;
                self.copy(size, depth)?;
                (self.anchors[&anchor].0.clone(), 0)
            }
            _ => return Ok(None),
        };
        if anchor != 0 {
            let (size, depth) = measure(&node);
            self.copy(size, depth)?;
            self.anchors.insert(anchor, (node.clone(), size, depth));
        }
        Ok(self.attach(node))
    }

    fn begin(&mut self, value: Value, anchor: usize, line: usize) -> Result<Option<Node>, String> {
        self.copy(0, 1)?;
        self.open.push(Open {
            node: Node { line, value },
            anchor,
            key: None,
        });
        Ok(None)
    }

    /// Checks that a value of this size and depth may be added here.
    fn copy(&mut self, size: usize, depth: usize) -> Result<(), String> {
        self.copied += size;
        if self.copied > limits::YAML_ALIAS_SIZE {
            return Err(format!(
                "aliases expand past the limit of {} MiB",
                limits::YAML_ALIAS_SIZE >> 20
            ));
        }
        if self.open.len() + depth > limits::YAML_DEPTH {
            return Err(format!(
                "nesting is deeper than the limit of {}",
                limits::YAML_DEPTH
            ));
        }
        Ok(())
    }

    fn attach(&mut self, node: Node) -> Option<Node> {
        let Some(parent) = self.open.last_mut() else {
            return Some(node);
        };
        match (&mut parent.node.value, parent.key.take(), node.value) {
            (Value::Map(entries), Some((key, line)), value) => {
                entries.push((key, Node { line, value }))
            }
            (Value::List(items), _, value) => items.push(Node {
                line: node.line,
                value,
            }),
            (_, _, Value::Plain(key) | Value::Quoted(key)) => parent.key = Some((key, node.line)),
            _ => parent.key = Some((String::new(), node.line)),
        }
        None
    }
}

/// Refuses a repeated key, and applies the merge key `<<`.
fn resolve_keys(mut node: Node) -> Result<Node, String> {
    let Value::Map(entries) = &mut node.value else {
        return Ok(node);
    };
    let merged = entries
        .iter()
        .position(|(key, _)| key == "<<")
        .map(|at| entries.remove(at).1);
    let mut seen = HashSet::with_capacity_and_hasher(entries.len(), Default::default());
    if let Some((key, again)) = entries
        .iter()
        .find(|(key, _)| !key.is_empty() && !seen.insert(key))
    {
        return Err(format!(
            "the key `{key}` is repeated on line {}",
            again.line
        ));
    }
    let inherited = merged.iter().flat_map(Node::items).flat_map(Node::entries);
    let inherited: Vec<_> = inherited
        .filter(|(key, _)| seen.insert(key))
        .cloned()
        .collect();
    entries.extend(inherited);
    Ok(node)
}

fn measure(node: &Node) -> (usize, usize) {
    let nested = |(size, depth): (usize, usize), (key, child): (&str, &Node)| {
        let (child_size, child_depth) = measure(child);
        (size + key.len() + child_size, depth.max(child_depth + 1))
    };
    match &node.value {
        Value::Null => (1, 0),
        Value::Plain(text) | Value::Quoted(text) => (1 + text.len(), 0),
        Value::List(items) => items.iter().map(|item| ("", item)).fold((1, 1), nested),
        Value::Map(entries) => entries
            .iter()
            .map(|(key, node)| (key.as_str(), node))
            .fold((1, 1), nested),
    }
}
