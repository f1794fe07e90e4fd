//! A build without the `semantic` feature.

use crate::support::{Sandbox, assert_has};

const KILN: (&str, &str) = ("kiln.md", "# Firing\n\nLet the kiln cool.\n");

#[test]
fn the_flags_say_how_to_get_the_feature() {
    let project = Sandbox::with(&[KILN]);
    for call in [
        &["index", "--semantic"][..],
        &["search", "kiln", "--semantic"],
        &["load", "kiln", "--semantic"],
    ] {
        let run = project.run(call);
        assert_eq!(run.code, 2, "{run:#?}");
        assert_has(&run.stderr, "--features semantic");
    }
}

#[test]
fn the_config_line_falls_back_to_words() {
    let project = Sandbox::with(&[KILN, ("ctxdex.toml", "[context.search]\nsemantic = true\n")]);
    project.text(&["index"]);
    assert_eq!(project.search("kiln"), ["kiln.md"]);
    assert_has(&project.text(&["search", "kiln"]), "Ranked by words alone");
}
