//! The data in `config/` that is compiled in. `build.rs` turns it into JSON, which is quicker to
//! read at each start, and needs far less code than a TOML reader for each type.

use serde::de::DeserializeOwned;

/// The contents of `config/NAME.toml`, as the type that the caller expects.
macro_rules! built_in {
    ($name:literal) => {
        $crate::base::built_in::parse(
            $name,
            include_str!(concat!(env!("OUT_DIR"), "/", $name, ".json")),
        )
    };
}
pub(crate) use built_in;

pub fn parse<T: DeserializeOwned>(name: &str, json: &str) -> T {
    serde_json::from_str(json).unwrap_or_else(|cause| panic!("{name}.toml is not valid: {cause}"))
}
