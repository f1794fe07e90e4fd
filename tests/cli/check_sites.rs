//! `check` follows a link as the project's documentation site would.

use crate::support::{Sandbox, column};

/// Checks a page with a link to each of `good` and `bad`, and expects just the latter to be reported.
#[track_caller]
fn assert_links(files: &[(&str, &str)], page: &str, good: &[&str], bad: &[&str]) {
    let project = Sandbox::with(files);
    let links: Vec<&str> = good.iter().chain(bad).copied().collect();
    project.write(
        page,
        links
            .iter()
            .map(|link| format!("- [a]({link})\n"))
            .collect::<String>(),
    );
    let report = project.json(&["check"]);
    let lines = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["line"].as_u64().unwrap());
    let reported: Vec<&str> = lines.map(|line| links[line as usize - 1]).collect();
    assert_eq!(reported, bad, "{report:#}");
}

#[test]
fn mintlify_has_routes_from_its_config_and_redirects() {
    let config =
        r#"{"navigation": {}, "redirects": [{"source": "/old"}, {"source": "/v1/:slug*"}]}"#;
    let files = [
        ("docs/docs.json", config),
        ("docs/v2/kiln.mdx", "K"),
        ("docs/img/a.png", ""),
    ];
    let good = [
        "/v2/kiln",
        "/v2/kiln#cones",
        "kiln",
        "/img/a.png",
        "/old",
        "/v1/a/b",
    ];
    assert_links(
        &files,
        "docs/v2/a.mdx",
        &good,
        &["/v2/wheel", "/gone/page", "/img/b.png"],
    );
}

#[test]
fn docusaurus_has_routes_by_name_id_and_slug() {
    let files = [
        (
            "website/docusaurus.config.js",
            "export default { presets: [{ docs: { path: '../docs' } }] }",
        ),
        ("website/static/img/a.png", ""),
        ("docs/01-basics/02-kiln.md", "K"),
        ("docs/Wheel.md", "---\nid: throwing\n---\n"),
        (
            "docs/other/Wheel.md",
            "---\nid: throwing\nslug: /spin\n---\n",
        ),
    ];
    let good = [
        "/docs/basics/kiln",
        "throwing",
        "/docs/spin",
        "/docs/category/basics",
        "/img/a.png",
        "Wheel.md",
        "/blog/x",
    ];
    assert_links(
        &files,
        "docs/01-basics/a.md",
        &good,
        &["/docs/glaze", "./glaze.md", "/img/b.png"],
    );
}

#[test]
fn mkdocs_serves_each_page_as_a_folder() {
    let files = [
        ("mkdocs.yml", "site_name: K\ndocs_dir: manual\n"),
        ("manual/b.md", "B"),
        ("manual/img/a.png", ""),
    ];
    assert_links(
        &files,
        "manual/a.md",
        &["b.md", "../b/", "b.html", "/b/", "../img/a.png"],
        &["c.md", "../c/"],
    );
}

#[test]
fn vitepress_has_a_source_folder_public_files_and_route_templates() {
    let files = [
        (
            "site/.vitepress/config.ts",
            "export default { srcDir: 'pages' }",
        ),
        ("site/pages/guide/index.md", "G"),
        ("site/pages/cones/[cone].md", "C"),
        ("site/pages/public/logo.svg", ""),
    ];
    assert_links(
        &files,
        "site/pages/a.md",
        &["/guide/", "./guide/index.html", "/logo.svg", "/cones/six"],
        &["/guide/kiln"],
    );
}

#[test]
fn sphinx_may_mean_a_label_and_obsidian_any_folder() {
    let sphinx = [
        ("docs/conf.py", "extensions = ['myst_parser']"),
        ("docs/b.rst", "B"),
    ];
    assert_links(
        &sphinx,
        "docs/sub/a.md",
        &["/b", "../b.rst", "some-label"],
        &["gone.md"],
    );
    let vault = [(".obsidian/app.json", "{}"), ("deep/Sub/Kiln Log.md", "K")];
    assert_links(
        &vault,
        "a.md",
        &["Kiln%20Log.md", "sub/kiln%20log"],
        &["Wheel.md"],
    );
}

#[test]
fn without_a_site_only_what_is_certain_fails() {
    let files = [
        ("docs/guide/b.md", "B"),
        (".gitignore", "build/\n"),
        ("tests/fixtures/a.md", "[a](gone.md)"),
    ];
    let good = [
        "/guide/b",
        "/pricing",
        "/home/me/a.md",
        "../../issues/7",
        "../../build/api.md",
        "struct.Kiln.html",
    ];
    assert_links(
        &files,
        "docs/guide/a.md",
        &good,
        &["/docs/gone.md", "B.md", "gone"],
    );
}

#[test]
fn the_config_can_name_a_sites_root() {
    let files = [
        (
            "ctxdex.toml",
            "[context.check]\nsite_roots = ['web/content']\n",
        ),
        ("web/content/b.md", "B"),
    ];
    assert_links(&files, "web/content/a.md", &["/b"], &["/pricing"]);
    let mistyped = Sandbox::with(&files[..1]).run(&["check"]);
    assert_eq!(
        (mistyped.code, mistyped.stderr.contains("ctxdex.toml:2")),
        (2, true)
    );
}

#[test]
fn groom_counts_navigation_and_routes_as_links() {
    let old = |body: &str| format!("---\nupdated: 2020-01-01\n---\n{body}\n");
    let project = Sandbox::with(&[
        (
            "docs/docs.json",
            r#"{"navigation": {"pages": ["guide/kiln"]}}"#,
        ),
        (
            "docs/guide/kiln.mdx",
            &old("See [the wheel](/guide/wheel)."),
        ),
        ("docs/guide/wheel.mdx", &old("It turns.")),
        ("docs/guide/orphan.mdx", &old("Nobody comes here.")),
    ]);
    assert_eq!(
        column(&project.json(&["groom"])["candidates"], "path"),
        ["docs/guide/orphan.mdx"]
    );
}

#[test]
fn a_route_that_a_framework_serves_from_code_is_no_broken_link() {
    let files = [
        ("site/source.config.ts", ""),
        ("site/app/llms.txt/route.ts", ""),
        ("site/app/other.txt/notes.ts", ""),
    ];
    assert_links(&files, "site/content/a.md", &["/llms.txt"], &["/other.txt"]);
}
