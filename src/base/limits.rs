//! The bounds on input, each far above real use. `docs/formats.md` lists them for users.

/// The largest file that is read.
pub const FILE_BYTES: u64 = 32 << 20;
/// The most that one processkit archive may unpack to.
pub const ARCHIVE_BYTES: u64 = 256 << 20;
/// How deep frontmatter may nest.
pub const YAML_DEPTH: usize = 64;
/// How much YAML aliases may add to one file, counting each value and each byte of text.
pub const YAML_ALIAS_SIZE: usize = 1 << 20;
/// The longest query or task.
pub const QUERY_BYTES: usize = 16 << 10;
/// The most prefixes in a query in processkit's syntax.
pub const QUERY_PREFIXES: usize = 32;
/// How deep folders may nest.
pub const FOLDER_DEPTH: usize = 200;
/// The most `@imports` in one file, and paths in one setting of a host, that are followed.
pub const IMPORTS: usize = 1000;
