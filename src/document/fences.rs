//! Follows Markdown's code fences line by line, for readers that need no full parse.

/// What a line is, as far as fences go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fenced {
    Outside,
    Opening,
    Inside,
    Closing,
}

/// Is shown each line of a text in turn. The rules are CommonMark's, but for the indentation,
/// which may be any: a fence can stand in a list or in a YAML string.
#[derive(Default)]
pub struct Fences<'t> {
    /// The backticks or tildes that opened the current fence.
    open: Option<&'t str>,
}

impl<'t> Fences<'t> {
    pub fn see(&mut self, line: &'t str) -> Fenced {
        let line = line.trim();
        let mark = if line.starts_with('~') { '~' } else { '`' };
        let (marks, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        match self.open {
            Some(opening) if rest.is_empty() && marks.starts_with(opening) => {
                self.open = None;
                Fenced::Closing
            }
            Some(_) => Fenced::Inside,
            // With more backticks on the line, it is inline code.
            None if marks.len() >= 3 && !(mark == '`' && rest.contains('`')) => {
                self.open = Some(marks);
                Fenced::Opening
            }
            None => Fenced::Outside,
        }
    }

    /// Whether `line` is code, or a fence around it.
    pub fn is_code(&mut self, line: &'t str) -> bool {
        self.see(line) != Fenced::Outside
    }

    /// The marks of the fence that the lines so far have left open.
    pub fn open(&self) -> Option<&'t str> {
        self.open
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter for each line: `c` for code, `p` for prose.
    fn kinds(text: &str) -> String {
        let mut fences = Fences::default();
        text.lines()
            .map(|line| if fences.is_code(line) { 'c' } else { 'p' })
            .collect()
    }

    #[test]
    fn only_a_bare_fence_of_the_same_kind_and_length_closes() {
        assert_eq!(kinds("a\n````md\n```\n~~~~\n```` x\n`````\nb"), "pcccccp");
        assert_eq!(kinds("  ~~~ `info`\nx\n  ~~~\nb"), "cccp");
    }

    #[test]
    fn inline_code_and_short_runs_open_nothing() {
        assert_eq!(kinds("```a``` b\n``\n~~gone~~\n`~`"), "pppp");
    }
}
