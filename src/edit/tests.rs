//! Plans against a real folder. A save is made between planning and commit, or during the commit.

use std::fs;

use tempfile::TempDir;

use super::{Action, Plan};
use crate::base::root::Root;
use crate::index::Progress;

fn project(files: &[(&str, &str)]) -> (TempDir, Root) {
    let folder = TempDir::new().unwrap();
    let root = Root::at(folder.path()).unwrap();
    files
        .iter()
        .for_each(|(path, text)| save(&root, path, text));
    (folder, root)
}

fn save(root: &Root, path: &str, text: &str) {
    let place = root.path().join(path);
    fs::create_dir_all(place.parent().unwrap()).unwrap();
    fs::write(place, text).unwrap();
}

/// Every file as `path=text`, and every folder as `path/`.
fn tree(root: &Root) -> Vec<String> {
    let walk = walkdir::WalkDir::new(root.path())
        .min_depth(1)
        .sort_by_file_name();
    let describe = |entry: walkdir::DirEntry| {
        let path = root.strip(entry.path()).unwrap();
        fs::read_to_string(entry.path()).map_or(format!("{path}/"), |text| format!("{path}={text}"))
    };
    walk.into_iter().flatten().map(describe).collect()
}

const FILES: [(&str, &str); 4] = [
    ("a.md", "a"),
    ("b.md", "b"),
    ("c.md", "c"),
    ("old/d.md", "d"),
];

fn plan_of_every_kind(root: &Root) -> Plan<'_> {
    let mut plan = Plan::new(root);
    plan.remove("c.md").unwrap();
    plan.write("a.md", "A").unwrap();
    plan.write("b.md", "B").unwrap();
    plan.create("new/e.md", "E").unwrap();
    plan.rename("old/d.md", "new/d.md").unwrap();
    plan.remove_folder_if_empty("old");
    plan
}

#[test]
fn nothing_is_written_before_the_commit() {
    let (_folder, root) = project(&FILES);
    let before = tree(&root);
    let mut plan = plan_of_every_kind(&root);
    assert_eq!(plan.read("a.md").unwrap().as_deref(), Some("A"));
    let actions: Vec<Action> = plan
        .previews()
        .iter()
        .map(|preview| preview.action)
        .collect();
    assert_eq!(
        actions,
        [
            Action::Delete,
            Action::Update,
            Action::Update,
            Action::Create,
            Action::Move
        ]
    );
    assert_eq!(tree(&root), before);
    plan.commit().unwrap();
    assert_eq!(
        tree(&root),
        ["a.md=A", "b.md=B", "new/", "new/d.md=d", "new/e.md=E"]
    );
}

#[test]
fn a_save_at_any_moment_of_the_commit_is_kept() {
    for path in ["a.md", "b.md", "c.md", "new/e.md", "new/d.md", "old/d.md"] {
        for moment in 1..=18 {
            let (_folder, root) = project(&FILES);
            let before = tree(&root);
            let save_then = |progress: Progress| {
                if progress.done == moment {
                    save(&root, path, "mine");
                }
            };
            let outcome = plan_of_every_kind(&root).commit_with_progress(&save_then);
            let after = tree(&root);
            assert!(
                after.iter().any(|file| file.ends_with("=mine")),
                "{path} at {moment}: {after:?}"
            );
            if outcome.is_err() && path == "b.md" {
                let expected: Vec<_> = before
                    .iter()
                    .map(|file| file.replace("=b", "=mine"))
                    .collect();
                assert_eq!(after, expected, "at {moment}");
            }
        }
    }
}

#[test]
fn independent_changes_go_ahead_without_one_that_cannot() {
    let (_folder, root) = project(&FILES[..2]);
    let mut plan = Plan::new(&root);
    plan.write("a.md", "A").unwrap();
    plan.write("b.md", "B").unwrap();
    save(&root, "a.md", "mine");
    let failed: Vec<String> = plan
        .commit_each()
        .into_iter()
        .map(|(path, _)| path)
        .collect();
    assert_eq!(failed, ["a.md"]);
    assert_eq!(tree(&root), ["a.md=mine", "b.md=B"]);
}

#[test]
fn no_new_name_differs_from_a_neighbour_only_in_case() {
    let (_folder, root) = project(&[("docs/index.md", ""), ("Über.md", "")]);
    let mut plan = Plan::new(&root);
    plan.create("new.md", "").unwrap();
    for path in ["docs/INDEX.md", "Docs/a.md", "u\u{308}ber.md", "NEW.md"] {
        let refusal = plan.create(path, "").unwrap_err().to_string();
        assert!(
            refusal.contains("only in letter case") || refusal.contains("exists"),
            "{refusal}"
        );
    }
}

#[test]
fn a_generated_file_replaces_only_its_own_kind() {
    let (_folder, root) = project(&[("empty.py", ""), ("packet.json", "packet 1")]);
    let mut plan = Plan::new(&root);
    let mut write = |path| {
        plan.write_generated(path, "packet 2", "packet", |text| {
            text.starts_with("packet")
        })
    };
    assert_eq!(
        write("empty.py").unwrap_err().to_string(),
        "empty.py exists, and is no packet"
    );
    write("packet.json").unwrap();
    write("new.json").unwrap();
}

#[test]
fn a_move_overwrites_nothing_and_finishes_one_that_was_killed() {
    let (_folder, root) = project(&[("a.md", "a"), ("b.md", "b"), ("copy.md", "a")]);
    let mut plan = Plan::new(&root);
    assert!(plan.rename("a.md", "b.md").is_err());
    plan.rename("a.md", "copy.md").unwrap();
    plan.commit().unwrap();
    assert_eq!(tree(&root), ["b.md=b", "copy.md=a"]);
}

#[cfg(unix)]
#[test]
fn mode_byte_order_mark_and_other_names_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (_folder, root) = project(&[("a.md", "long text"), ("b.md", "\u{feff}b")]);
    let place = |path: &str| root.path().join(path);
    fs::hard_link(place("a.md"), place("hard.md")).unwrap();
    symlink("b.md", place("soft.md")).unwrap();
    fs::set_permissions(place("b.md"), fs::Permissions::from_mode(0o640)).unwrap();

    let mut plan = Plan::new(&root);
    plan.write("a.md", "A").unwrap();
    assert_eq!(plan.read("hard.md").unwrap().as_deref(), Some("A"));
    plan.write("soft.md", "B").unwrap();
    plan.commit().unwrap();
    assert_eq!(
        tree(&root),
        ["a.md=A", "b.md=\u{feff}B", "hard.md=A", "soft.md=\u{feff}B"]
    );
    assert_eq!(
        fs::metadata(place("b.md")).unwrap().permissions().mode() & 0o777,
        0o640
    );
    assert!(place("soft.md").is_symlink());
    save(&root, "a.md", "still one file");
    assert_eq!(
        fs::read_to_string(place("hard.md")).unwrap(),
        "still one file"
    );
}
