//! The list of a folder's files that a host draws for the model.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use serde::Deserialize;

use crate::base::root::CACHE_FOLDER;

/// How a host lists files: breadth first, until it has `entries` of them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileTree {
    entries: usize,
    /// The folders that it names, but never opens.
    closed: Vec<String>,
    /// The host's own ignore file.
    ignore_file: String,
}

/// One line of the list.
struct Line {
    label: String,
    /// The lines below it, by their numbers.
    children: Vec<usize>,
}

struct Child {
    name: String,
    is_folder: bool,
    is_ignored: bool,
}

impl FileTree {
    /// The list for a session that starts in `top`. It may name private files, and is only counted.
    pub fn draw(&self, top: &Path) -> String {
        let mut lines = vec![Line {
            label: String::new(),
            children: Vec::new(),
        }];
        let mut waiting = VecDeque::from([(0, top.to_owned())]);
        while let Some((parent, folder)) =
            waiting.pop_front().filter(|_| lines.len() <= self.entries)
        {
            for child in self.children_of(&folder) {
                let (number, is_full) = (lines.len(), lines.len() > self.entries);
                let label = match child {
                    _ if is_full => "...".into(),
                    Child {
                        is_folder: false,
                        name,
                        ..
                    } => name,
                    Child {
                        is_ignored: true,
                        name,
                        ..
                    } => format!("{name}/..."),
                    Child { name, .. } => {
                        waiting.push_back((number, folder.join(&name)));
                        format!("{name}/")
                    }
                };
                lines[parent].children.push(number);
                lines.push(Line {
                    label,
                    children: Vec::new(),
                });
                if is_full {
                    break;
                }
            }
        }
        let mut drawing = String::new();
        draw_below(&lines, 0, "", &mut drawing);
        drawing
    }

    /// The files that are not ignored, then the folders, each by name.
    fn children_of(&self, folder: &Path) -> Vec<Child> {
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.max_depth(Some(1))
            .hidden(false)
            .ignore(false)
            .git_global(false)
            .require_git(false);
        walk.add_custom_ignore_filename(&self.ignore_file);
        let shown: HashSet<PathBuf> = walk
            .build()
            .flatten()
            .map(ignore::DirEntry::into_path)
            .collect();

        let mut children = Vec::new();
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let Ok(file_type) = entry.file_type() else {
                continue;
            };
            let name = entry.file_name().to_string_lossy().into_owned();
            // What the cache holds must not change a total.
            let is_closed =
                file_type.is_dir() && (self.closed.contains(&name) || name == CACHE_FOLDER);
            let is_ignored = is_closed || !shown.contains(&entry.path());
            if file_type.is_dir() || (file_type.is_file() && !is_ignored) {
                children.push(Child {
                    name,
                    is_folder: file_type.is_dir(),
                    is_ignored,
                });
            }
        }
        children.sort_by_cached_key(|child| {
            (
                child.is_folder,
                child.name.to_lowercase(),
                child.name.clone(),
            )
        });
        children
    }
}

fn draw_below(lines: &[Line], parent: usize, indent: &str, drawing: &mut String) {
    let children = &lines[parent].children;
    for child in children {
        let is_last = Some(child) == children.last();
        let (branch, trunk) = if is_last {
            ("└───", "    ")
        } else {
            ("├───", "│   ")
        };
        drawing.extend([indent, branch, &lines[*child].label, "\n"]);
        draw_below(lines, *child, &[indent, trunk].concat(), drawing);
    }
}
