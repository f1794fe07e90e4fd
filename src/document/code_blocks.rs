//! Follows the code blocks of any format, line by line.

use super::fences::{Fenced, Fences};
use super::format::Format;

/// Is shown each line of a text in turn.
pub enum CodeBlocks<'t> {
    Markdown(Fences<'t>),
    /// Holds the delimiter of the open block.
    AsciiDoc(Option<&'t str>),
    Rst(Literal),
}

/// In reStructuredText, code is what is indented below the line that announces it. Each state
/// holds that line's indent.
#[derive(Clone, Copy)]
pub enum Literal {
    Outside,
    Announced(usize),
    Inside(usize),
}

impl<'t> CodeBlocks<'t> {
    pub fn new(format: Format) -> Self {
        match format {
            Format::AsciiDoc => Self::AsciiDoc(None),
            Format::Rst => Self::Rst(Literal::Outside),
            _ => Self::Markdown(Fences::default()),
        }
    }

    pub fn see(&mut self, line: &'t str) -> Fenced {
        match self {
            Self::Markdown(fences) => fences.see(line),
            Self::AsciiDoc(open) => see_delimited(open, line.trim_end()),
            Self::Rst(literal) => literal.see(line),
        }
    }
}

fn see_delimited<'t>(open: &mut Option<&'t str>, line: &'t str) -> Fenced {
    let is_delimiter = line.len() >= 4
        && ['-', '.']
            .iter()
            .any(|mark| line.chars().all(|other| other == *mark));
    match *open {
        Some(delimiter) if line == delimiter => {
            *open = None;
            Fenced::Closing
        }
        Some(_) => Fenced::Inside,
        None if is_delimiter => {
            *open = Some(line);
            Fenced::Opening
        }
        None => Fenced::Outside,
    }
}

impl Literal {
    fn see(&mut self, line: &str) -> Fenced {
        let (content, indent) = (line.trim(), line.len() - line.trim_start().len());
        let is_directive = [".. code", ".. sourcecode::"]
            .iter()
            .any(|start| content.starts_with(start));
        let (next, seen) = match *self {
            Self::Inside(outer) if content.is_empty() || indent > outer => (*self, Fenced::Inside),
            _ if content.is_empty() => (*self, Fenced::Outside),
            Self::Announced(outer) if indent > outer => (Self::Inside(outer), Fenced::Opening),
            _ if is_directive => (Self::Inside(indent), Fenced::Opening),
            _ if content.ends_with("::") && !content.starts_with(".. ") => {
                (Self::Announced(indent), Fenced::Outside)
            }
            _ => (Self::Outside, Fenced::Outside),
        };
        *self = next;
        seen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter for each line: `c` for code, `p` for prose.
    fn kinds(format: Format, text: &str) -> String {
        let mut code = CodeBlocks::new(format);
        text.lines()
            .map(|line| {
                if code.see(line) == Fenced::Outside {
                    'p'
                } else {
                    'c'
                }
            })
            .collect()
    }

    #[test]
    fn a_blank_line_does_not_end_a_block() {
        assert_eq!(
            kinds(
                Format::Rst,
                "Run::\n\n  a\n\n  b\nc\n.. code:: sh\n\n  d\n.. note::\n  e"
            ),
            "ppcccpcccpp"
        );
        assert_eq!(
            kinds(Format::AsciiDoc, "Run:\n----\na\n\n....\n----\nb"),
            "pcccccp"
        );
    }
}
