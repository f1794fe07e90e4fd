//! Frontmatter as a tree of values, each kept as it was written.

/// One value in frontmatter, and the line on which its key or list item stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// The line in the file, counted from 1.
    pub line: usize,
    /// What stands there.
    pub value: Value,
}

/// A frontmatter value. Scalars stay text, so `007`, `1.10` and `no` survive.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// Nothing, `null` or `~`.
    #[default]
    Null,
    /// An unquoted scalar, which a typed reader may take for a number or a boolean.
    Plain(String),
    /// A quoted or block scalar.
    Quoted(String),
    /// A sequence.
    List(Vec<Node>),
    /// A mapping, in the order written.
    Map(Vec<(String, Node)>),
}

/// Where processkit and Agent Skills keep the fields that plain frontmatter has at the top.
const SCOPES: [&[&str]; 4] = [&[], &["spec"], &["metadata"], &["metadata", "processkit"]];

impl Node {
    /// The value under `key` in this mapping. Case, `-`, `_` and spaces in keys do not matter.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries()
            .iter()
            .find(|(name, _)| same_key(name, key))
            .map(|(_, node)| node)
    }

    /// A document's field: at the top, or in `spec`, `metadata` or `metadata.processkit`.
    /// An empty value counts as absent.
    pub fn field(&self, name: &str) -> Option<&Node> {
        SCOPES.iter().find_map(|scope| {
            let node = scope
                .iter()
                .try_fold(self, |node, key| node.get(key))?
                .get(name)?;
            (node.value != Value::Null && node.scalar().is_none_or(|text| !text.trim().is_empty()))
                .then_some(node)
        })
    }

    /// The first of the fields `names` that is present.
    pub fn first_field<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> Option<&Node> {
        names.into_iter().find_map(|name| self.field(name))
    }

    /// A scalar's text, trimmed. `None` if it is empty or no scalar.
    pub fn text(&self) -> Option<&str> {
        self.scalar().map(str::trim).filter(|text| !text.is_empty())
    }

    /// The items of a list, or this value alone.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// The keys and values of a mapping.
    pub fn entries(&self) -> &[(String, Node)] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    /// Calls `visit` with each scalar, in file order, and the keys that lead to it.
    pub fn each_scalar<'a>(&'a self, visit: &mut impl FnMut(&[&'a str], &'a str, usize)) {
        self.walk(&mut Vec::new(), visit);
    }

    /// This value as JSON, with unquoted numbers and booleans typed.
    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Plain(text) => match text.as_str() {
                "true" | "True" | "TRUE" => true.into(),
                "false" | "False" | "FALSE" => false.into(),
                // A short hash such as `1e10` is no number.
                _ if text.contains(['e', 'E']) => text.as_str().into(),
                _ => text
                    .parse()
                    .map_or_else(|_| text.as_str().into(), serde_json::Value::Number),
            },
            Value::Quoted(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(entries) => entries
                .iter()
                .map(|(key, node)| (key.clone(), node.to_json()))
                .collect(),
        }
    }

    fn scalar(&self) -> Option<&str> {
        match &self.value {
            Value::Plain(text) | Value::Quoted(text) => Some(text),
            _ => None,
        }
    }

    fn walk<'a>(
        &'a self,
        keys: &mut Vec<&'a str>,
        visit: &mut impl FnMut(&[&'a str], &'a str, usize),
    ) {
        match &self.value {
            Value::Null => {}
            Value::Plain(text) | Value::Quoted(text) => visit(keys, text, self.line),
            Value::List(items) => items.iter().for_each(|item| item.walk(keys, visit)),
            Value::Map(entries) => {
                for (key, node) in entries {
                    keys.push(key);
                    node.walk(keys, visit);
                    keys.pop();
                }
            }
        }
    }
}

/// `keys` without the leading `spec` or `metadata`: the name by which users know a field.
pub(crate) fn unscoped<'a, 'k>(keys: &'a [&'k str]) -> &'a [&'k str] {
    let leads = |scope: &[&str]| {
        keys.len() > scope.len()
            && scope
                .iter()
                .zip(keys)
                .all(|(scope, key)| same_key(scope, key))
    };
    SCOPES
        .iter()
        .rfind(|scope| leads(scope))
        .map_or(keys, |scope| &keys[scope.len()..])
}

pub(crate) fn same_key(one: &str, other: &str) -> bool {
    fn letters(key: &str) -> impl Iterator<Item = u8> {
        key.bytes()
            .filter(|byte| !matches!(byte, b'_' | b'-' | b' '))
            .map(|byte| byte.to_ascii_lowercase())
    }
    // Most keys differ at once, and every document is asked for dozens of them.
    let initials = (one.as_bytes().first(), other.as_bytes().first());
    !matches!(initials, (Some(a), Some(b)) if !a.eq_ignore_ascii_case(b))
        && letters(one).eq(letters(other))
}
