use proptest::prelude::*;

use super::Format;
use crate::base::tokens::Tokenizer;
use crate::document::{Document, FileRole, links};

const RST: &str = "\
:Status: Accepted
:Tags: kiln,
   glaze

.. _firing:

==============
 Firing ``v2``
==============

Heat the **kiln** slowly, as :doc:`the guide <guide>` and `this <../notes.md>`_
say. See `Python <https://python.org>`_ and ``:doc:`code```::

   Not a title
   -----------
   :doc:`sample`

Cooling
-------

.. code-block:: rst

   .. include:: sample.rst

.. note:: Read :download:`the chart <chart.pdf>`.

   .. image:: cone.png

In winter
~~~~~~~~~

=====  =====
Cone   Heat
=====  =====

Faults
------

.. toctree::
   :maxdepth: 1

   self
   Cracks <faults/cracks>

.. A comment about :doc:`nothing`.
";

const ASCIIDOC: &str = "\
// A licence line.
= Firing `v2`
An Author
:description: How to fire \\
  a kiln.
:page-status: accepted
:revdate: {docdate}

Heat the *kiln*, as xref:guide.adoc#top[the guide] and https://example.org[this^] say.

[[cooling]]
== Cooling

[source]
----
== Not a title
xref:sample.adoc[]
include::fire.sh[]
----

====
See <<faults.adoc#cracks,cracks>>, <<cooling>> and xref:other:page.adoc[].
====

=== In winter

image::cone.png[]

Faults
------

* link:../notes.md[Notes]
";

fn parse(path: &str, text: &str) -> Document {
    Document::parse(path, text.into(), FileRole::Document, Tokenizer::default())
}

/// Each section as `line:level:heading`.
fn outline(document: &Document) -> Vec<String> {
    let sections = document.outline.sections();
    sections
        .iter()
        .map(|section| format!("{}:{}:{}", section.line, section.level, section.heading))
        .collect()
}

/// Each link's path, with `?` after one that is not certain.
fn written_links(path: &str, text: &str) -> Vec<String> {
    let show = |link: links::WrittenLink| {
        [&text[link.path], if link.is_certain { "" } else { "?" }].concat()
    };
    links::read(path, text).into_iter().map(show).collect()
}

#[test]
fn restructured_text_has_fields_sections_and_links() {
    let document = parse("docs/firing.rst", RST);
    assert_eq!(document.title, "Firing v2");
    let summary = document.summary.as_deref().unwrap();
    assert!(
        summary.starts_with("Heat the kiln slowly, as the guide and this say. See Python and"),
        "{summary}"
    );
    assert_eq!(document.metadata.state.as_deref(), Some("Accepted"));
    assert_eq!(document.metadata.tags, ["kiln", "glaze"]);
    assert_eq!(
        outline(&document),
        [
            "1:0:(opening)",
            "5:1:Firing v2",
            "18:2:Cooling",
            "29:3:In winter",
            "36:2:Faults"
        ]
    );
    let expected = [
        "guide",
        "../notes.md",
        "chart.pdf",
        "cone.png",
        "faults/cracks",
    ];
    assert_eq!(written_links("docs/firing.rst", RST), expected);
    assert_eq!(
        written_links(
            "docs/firing.rst",
            &format!("\u{feff}{}", RST.replace('\n', "\r\n"))
        ),
        expected
    );
}

#[test]
fn a_pep_has_its_headers_as_fields() {
    let document = parse(
        "pep-8.rst",
        "PEP: 8\nTitle: Style\nStatus: Final\n\nAbstract\n========\n\nBe plain.\n",
    );
    assert_eq!(
        (document.title.as_str(), document.summary.as_deref()),
        ("Style", Some("Be plain."))
    );
}

#[test]
fn asciidoc_has_fields_sections_and_links() {
    let document = parse("docs/firing.adoc", ASCIIDOC);
    assert_eq!(
        (document.title.as_str(), document.summary.as_deref()),
        ("Firing v2", Some("How to fire a kiln."))
    );
    assert_eq!(document.metadata.state.as_deref(), Some("accepted"));
    assert_eq!(
        outline(&document),
        [
            "1:1:Firing v2",
            "11:2:Cooling",
            "25:3:In winter",
            "29:2:Faults"
        ]
    );
    let expected = [
        "guide.adoc",
        "fire.sh",
        "faults.adoc",
        "cone.png?",
        "../notes.md",
    ];
    assert_eq!(written_links("docs/firing.adoc", ASCIIDOC), expected);
    let paragraph = ASCIIDOC.split("\n\n").nth(1).unwrap();
    assert_eq!(
        Format::AsciiDoc.plain_text(paragraph),
        "Heat the kiln, as the guide and this say."
    );
}

#[test]
fn a_mark_of_privacy_holds_in_every_format() {
    for (path, text) in [
        ("a.rst", "Pay\n===\n\n:private: true\n"),
        ("a.rst", ".. meta::\n   :privacy: private\n"),
        ("a.adoc", "= Pay\n:private: true\n"),
        ("a.adoc", "---\nprivate: true\n---\n= Pay\n"),
    ] {
        assert!(parse(path, text).private, "{text}");
    }
}

#[test]
fn imports_components_admonitions_and_formulas_are_no_summary_and_no_section() {
    let text = "\
import Tabs from './tabs'

:::tip
Be careful.
:::

$$
a
=
b
$$

<Tab
  title=\"Python\">
```python
fire()

# A comment
```
</Tab>
<Steps>
## Cooling {#cool}
Let it rest.
</Steps>
";
    let document = parse("kiln.mdx", text);
    assert_eq!(
        (document.title.as_str(), document.summary.as_deref()),
        ("kiln", Some("Let it rest."))
    );
    assert_eq!(outline(&document), ["1:0:(opening)", "22:2:Cooling"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Any shuffle of the pieces of a document can be read, and its sections cover it.
    #[test]
    fn no_text_is_refused_or_lost(picks in prop::collection::vec((any::<prop::sample::Index>(), "[é\n\n <>\\[`]?"), 0..60)) {
        let pieces: Vec<&str> = [RST, ASCIIDOC].iter().flat_map(|text| text.split_inclusive([' ', '\n', ':'])).collect();
        let text: String = picks.iter().flat_map(|(piece, extra)| [*piece.get(&pieces), extra]).collect();
        for path in ["a.rst", "a.adoc", "a.mdx"] {
            let sections = parse(path, &text).outline.sections();
            prop_assert_eq!(sections.iter().map(|section| &text[section.own.clone()]).collect::<String>(), text.clone());
            written_links(path, &text);
        }
    }
}
