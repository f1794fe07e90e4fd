//! Finds every link in a text, with its exact bytes. The index, `check` and relinking all use this.

use std::ops::Range;

use foldhash::HashSet;
use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, LinkType, Parser, RefDefs, Tag, TagEnd};

use super::formulas::Formulas;
use super::nested::{self, Excerpt};
use super::written::{Syntax, WrittenLink, destination_at, wiki_name_at};
use super::{fields, tags};
use crate::base::paths;
use crate::document::format::Format;
use crate::document::frontmatter::Frontmatter;
use crate::document::generated::{find_block, is_page_name};
use crate::document::markdown;

/// How deep admonitions and components may nest. Each level reads its text once more.
const DEEPEST_NESTING: usize = 8;
/// What is in these elements is shown as it is, or not at all.
const VERBATIM_ELEMENTS: [&str; 5] = ["pre", "code", "script", "style", "textarea"];

/// Every link of the document, YAML or JSON file `path`, in order, and all else that may be a path. The
/// text may have any line ends and a byte-order mark. Code blocks, and the generated part of an
/// index page, are left out.
pub fn read(path: &str, text: &str) -> Vec<WrittenLink> {
    read_links(path, text, true)
}

/// Like [`read`], but quicker, since it does not look for paths in prose.
pub fn read_without_mentions(path: &str, text: &str) -> Vec<WrittenLink> {
    read_links(path, text, false)
}

fn read_links(path: &str, text: &str, finds_mentions: bool) -> Vec<WrittenLink> {
    // The parsers get `\n` line ends and no byte-order mark, at the same offsets.
    let unmarked = text.trim_start_matches('\u{feff}');
    let text = "\n".repeat(text.len() - unmarked.len())
        + &unmarked.replace("\r\n", " \n").replace('\r', "\n");
    let is_data = paths::is_yaml(path) || paths::has_extension(path, &["json", "jsonc"]);
    let body_start = if is_data {
        text.len()
    } else {
        Frontmatter::of_markdown(&text).body_start
    };
    let (head, body) = text.split_at(body_start);

    let format = Format::of(path);
    let in_body = if format.is_markdown() {
        Reader {
            finds_mentions,
            ..Reader::new(body, format == Format::Mdx)
        }
        .read()
    } else {
        format.structure(body).links
    };
    let mut links = [fields::links(head), fields::paths(head)].concat();
    links.extend(in_body.into_iter().map(|link| link.shifted(body_start)));
    if is_page_name(paths::name(path)) {
        let generated = find_block(&text).ok().flatten().unwrap_or_default();
        links.retain(|link| !generated.contains(&link.path.start));
    }
    in_order(links)
}

/// Sorts the links. Of two that overlap, the one that is more than a bare path stays.
fn in_order(mut links: Vec<WrittenLink>) -> Vec<WrittenLink> {
    let is_bare = |link: &WrittenLink| matches!(link.syntax, Syntax::Field | Syntax::Mention);
    links.sort_by_key(|link| (link.path.start, !link.is_certain));
    links.dedup_by(|next, kept| {
        let overlaps = next.path.start < kept.path.end || next.path.start == kept.path.start;
        if overlaps && is_bare(kept) && !is_bare(next) {
            std::mem::swap(next, kept);
        }
        overlaps
    });
    links
}

/// Whether a word or a value has the shape of a path.
pub(super) fn may_be_path(word: &str) -> bool {
    word.contains('/') || paths::is_document(word)
}

/// Collects the links of a Markdown body from the parser's events, so that a caller who parses the
/// text anyway need not do so twice.
pub struct Reader<'t> {
    text: &'t str,
    is_mdx: bool,
    finds_mentions: bool,
    depth: usize,
    links: Vec<WrittenLink>,
    /// A definition is a link only if something uses its label: `[//]: # (a comment)` is none.
    definitions: Vec<(String, WrittenLink)>,
    used_labels: HashSet<String>,
    /// Comments, expressions and the insides of tags.
    not_prose: Vec<Range<usize>>,
    formulas: Formulas,
    open_links: Vec<LinkType>,
    /// Where the text of the innermost open link ends, so far.
    text_end: usize,
    /// What has been read already, as code or as nested Markdown.
    skipped: Range<usize>,
    /// Where the last word ends that was looked at as a path.
    word_end: usize,
    /// All before this belongs to a tag, a comment or an expression that has been read.
    markup_end: usize,
    /// Whether a component has been seen, whose children may be indented.
    has_components: bool,
    /// Whether a comment or an expression was never closed. To search again would be quadratic.
    has_unclosed_markup: bool,
}

impl<'t> Reader<'t> {
    /// A reader of `body`, which has `\n` line ends.
    pub fn new(body: &'t str, is_mdx: bool) -> Self {
        Self {
            text: body,
            is_mdx,
            finds_mentions: false,
            depth: 0,
            links: Vec::new(),
            definitions: Vec::new(),
            used_labels: HashSet::default(),
            not_prose: Vec::new(),
            formulas: Formulas::default(),
            open_links: Vec::new(),
            text_end: 0,
            skipped: 0..0,
            word_end: 0,
            markup_end: 0,
            has_components: false,
            has_unclosed_markup: false,
        }
    }

    /// Parses the body, and returns its links in order.
    pub fn read(mut self) -> Vec<WrittenLink> {
        self.read_all();
        self.finish()
    }

    /// Takes the definitions of reference links, for which the parser has no events.
    pub fn see_definitions(&mut self, definitions: &RefDefs) {
        for (label, definition) in definitions.iter() {
            let link = self.link_after("]:", definition.span.clone());
            self.definitions
                .extend(link.map(|link| (label.to_lowercase(), link)));
        }
    }

    /// Takes the parser's next event.
    pub fn see(&mut self, event: &Event, range: Range<usize>) {
        if self.skipped.contains(&range.start) {
            return;
        }
        match event {
            Event::Start(Tag::Link { link_type, id, .. } | Tag::Image { link_type, id, .. }) => {
                if !id.is_empty() {
                    self.used_labels.insert(id.to_lowercase());
                }
                self.open_links.push(*link_type);
                self.text_end = range.start;
                return;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => self.close_link(range.clone()),
            Event::Start(Tag::CodeBlock(kind)) => self.see_code_block(kind, range.clone()),
            Event::Start(Tag::HtmlBlock) => self.see_html_block(range.clone()),
            Event::Start(Tag::Paragraph) if self.is_mdx => self.see_module_code(range.clone()),
            Event::InlineHtml(_) => drop(self.see_markup(range.clone())),
            Event::Text(_) => self.see_prose(range.clone()),
            Event::Code(_) if self.finds_mentions => self.see_inline_code(range.clone()),
            Event::End(
                TagEnd::Paragraph | TagEnd::Item | TagEnd::TableCell | TagEnd::Heading(_),
            ) => {
                self.formulas.end_block();
            }
            _ => {}
        }
        self.text_end = range.end;
    }

    /// The links, in order.
    pub fn finish(mut self) -> Vec<WrittenLink> {
        for (label, link) in std::mem::take(&mut self.definitions) {
            self.links
                .push(link.certain_if(self.used_labels.contains(&label)));
        }
        self.doubt_links_outside_prose();
        in_order(self.links)
    }

    fn read_all(&mut self) {
        // A nested text may use a label that the text around it defines.
        let mut undefined = Vec::new();
        let note = |link: BrokenLink| {
            undefined.push(link.reference.to_lowercase());
            None
        };
        let parser =
            Parser::new_with_broken_link_callback(self.text, markdown::OPTIONS, Some(note));
        self.see_definitions(parser.reference_definitions());
        for (event, range) in parser.into_offset_iter() {
            self.see(&event, range);
        }
        self.used_labels.extend(undefined);
    }

    fn read_nested(&mut self, excerpt: &Excerpt, is_certain: bool) {
        if self.depth == DEEPEST_NESTING {
            return;
        }
        let mut nested = Reader::new(&excerpt.text, self.is_mdx);
        (nested.depth, nested.finds_mentions) = (self.depth + 1, self.finds_mentions);
        nested.read_all();
        nested.doubt_links_outside_prose();
        let place = |link| excerpt.place(link).certain_if(is_certain);
        self.links.extend(nested.links.into_iter().map(place));
        self.definitions.extend(
            nested
                .definitions
                .into_iter()
                .map(|(label, link)| (label, place(link))),
        );
        self.used_labels.extend(nested.used_labels);
    }

    fn doubt_links_outside_prose(&mut self) {
        // Each list is in order, and its ranges do not overlap.
        let covers = |ranges: &[Range<usize>], at: usize| {
            let next = ranges.partition_point(|range| range.end <= at);
            ranges.get(next).is_some_and(|range| range.contains(&at))
        };
        for link in self
            .links
            .iter_mut()
            .filter(|link| link.syntax != Syntax::Html)
        {
            let at = link.path.start;
            link.is_certain &= !covers(&self.not_prose, at) && !covers(&self.formulas.found, at);
        }
    }

    fn close_link(&mut self, range: Range<usize>) {
        let link = match self.open_links.pop() {
            Some(LinkType::Inline) => self.link_after("](", self.text_end..range.end),
            Some(LinkType::WikiLink { .. }) => {
                let opening = self.text[range.clone()].find("[[");
                let name = opening.and_then(|at| wiki_name_at(self.text, range.start + at));
                name.and_then(|name| WrittenLink::parse(self.text, name, Syntax::Wiki))
            }
            _ => None,
        };
        self.links.extend(link);
    }

    fn link_after(&self, mark: &str, within: Range<usize>) -> Option<WrittenLink> {
        let at = within.start + self.text.get(within)?.find(mark)? + mark.len();
        WrittenLink::parse(self.text, destination_at(self.text, at), Syntax::Markdown)
    }

    /// MDX has no indented code, and the sites that allow components in `.md` follow it.
    fn see_code_block(&mut self, kind: &CodeBlockKind, range: Range<usize>) {
        if *kind == CodeBlockKind::Indented && (self.is_mdx || self.has_components) {
            self.read_nested(
                &Excerpt::of(self.text, range.clone(), usize::MAX),
                self.is_mdx,
            );
        }
        self.skipped = range;
    }

    fn see_html_block(&mut self, range: Range<usize>) {
        let holds_markdown = self.see_markup(range.clone()) || self.is_mdx;
        let html = &self.text[range.clone()];
        if self.finds_mentions || (holds_markdown && html.contains('[')) {
            self.read_nested(&nested::children(self.text, range.clone()), holds_markdown);
        }
    }

    /// Reads the tags, comments and MDX expressions that start in `range`. Says whether one of the
    /// tags has Markdown as its content.
    fn see_markup(&mut self, range: Range<usize>) -> bool {
        let mut holds_markdown = false;
        for offset in memchr::memchr2_iter(b'<', b'{', &self.text.as_bytes()[range.clone()]) {
            let at = range.start + offset;
            if at < self.markup_end || self.text[..at].ends_with('\\') {
                continue;
            }
            let rest = &self.text[at..];
            if rest.starts_with("<!--") || (rest.starts_with('{') && self.is_mdx) {
                self.see_comment_or_expression(at);
            } else if let Some(tag) = rest
                .starts_with('<')
                .then(|| tags::tag_at(self.text, at))
                .flatten()
            {
                holds_markdown |= self.see_tag(at, tag, range.end);
            }
        }
        holds_markdown
    }

    fn see_tag(&mut self, start: usize, tag: tags::Tag, block_end: usize) -> bool {
        self.markup_end = tag.end;
        if !tag.is_closed {
            return false;
        }
        let is_verbatim = VERBATIM_ELEMENTS.contains(&tag.name) && !self.is_in_markup(start);
        let content = self.text.get(tag.end..block_end).filter(|_| is_verbatim);
        let content_length = content.map_or(0, |rest| {
            rest.find(&format!("</{}", tag.name)).unwrap_or(rest.len())
        });
        self.mark_not_prose(start..tag.end + content_length);
        self.links.extend(tag.links);
        let is_component =
            tag.name.starts_with(char::is_uppercase) && tag.name.contains(char::is_lowercase);
        self.has_components |= is_component;
        is_component || tag.holds_markdown
    }

    fn see_comment_or_expression(&mut self, start: usize) {
        if self.has_unclosed_markup {
            return;
        }
        let end = if self.text[start..].starts_with('{') {
            tags::closing_brace(self.text, start)
        } else {
            self.text[start..].find("-->").map(|length| start + length)
        };
        self.has_unclosed_markup = end.is_none();
        if let Some(end) = end {
            self.markup_end = end;
            self.mark_not_prose(start..end);
        }
    }

    fn mark_not_prose(&mut self, range: Range<usize>) {
        if !self.is_in_markup(range.start) {
            self.not_prose.push(range);
        }
    }

    fn is_in_markup(&self, at: usize) -> bool {
        self.not_prose.last().is_some_and(|last| at < last.end)
    }

    /// A paragraph of `import` or `export` lines is JavaScript.
    fn see_module_code(&mut self, range: Range<usize>) {
        if ["import ", "export "]
            .iter()
            .any(|word| self.text[range.clone()].starts_with(word))
        {
            self.links
                .extend(tags::in_expression(self.text, range.clone()));
            self.skipped = range;
        }
    }

    fn see_prose(&mut self, range: Range<usize>) {
        let prose = &self.text[range.clone()];
        if prose.starts_with(['!', '?', '='])
            && let Some((body, column)) = nested::admonition_body(self.text, range.start)
        {
            self.read_nested(&Excerpt::of(self.text, body.clone(), column), true);
            self.skipped = body;
        }
        for offset in memchr::memchr_iter(b'$', prose.as_bytes()) {
            self.formulas.see_dollar(self.text, range.start + offset);
        }
        // The parser takes a component with an expression among its attributes for text.
        self.see_markup(range.clone());
        if self.finds_mentions && self.open_links.is_empty() {
            self.see_words(range);
        }
    }

    fn see_inline_code(&mut self, range: Range<usize>) {
        let code = self.text[range.clone()].trim_start_matches(['`', ' ']);
        let start = range.end - code.len();
        let code = code.trim_end_matches(['`', ' ']);
        // The whole of it may be a name with spaces, or one word of a command may be a path.
        if paths::is_document(code) && code.split(' ').skip(1).all(|word| !word.contains('/')) {
            self.add_mention(start..start + code.len());
        } else {
            self.see_words(start..start + code.len());
        }
    }

    /// The parser cuts its text at characters such as `_`, so a word may go on past `range`.
    fn see_words(&mut self, range: Range<usize>) {
        let ends_word = |c: char| c.is_whitespace() || "`\"'()[]<>|,;=“”‘’—".contains(c);
        let mut next = range.start.max(self.word_end);
        while next < range.end {
            let rest = self.text[next..].trim_start_matches(|c| ends_word(c) || c == '*');
            let start = self.text.len() - rest.len();
            if start >= range.end {
                break;
            }
            let word = &rest[..rest.find(ends_word).unwrap_or(rest.len())];
            next = start + word.len();
            self.word_end = next;
            let length = word.trim_end_matches(['.', ':', '!', '?', '*']).len();
            self.add_mention(start..start + length);
        }
    }

    fn add_mention(&mut self, span: Range<usize>) {
        let link = if self.text[span.clone()].starts_with('@') {
            WrittenLink::parse(self.text, span.start + 1..span.end, Syntax::Import)
        } else {
            WrittenLink::parse(self.text, span, Syntax::Mention)
        };
        let text = self.text;
        let is_path = |link: &WrittenLink| {
            let path = &text[link.path.clone()];
            may_be_path(path) || (link.syntax == Syntax::Import && path.contains('.'))
        };
        self.links.extend(link.filter(is_path));
    }
}
