//! How much of a project can be searched by meaning.

use std::fmt;

use super::{Render, Surface, display_as_cli, serialize_as_sentence};
use crate::base::text::{counted, thousands};
use crate::find::semantic::Coverage;
use crate::processkit::NoVectors;

display_as_cli!(Coverage);
serialize_as_sentence!(NoVectors);

impl Render for Coverage {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        let Some(model) = &self.model else {
            return writeln!(
                f,
                "Nothing is embedded: `ctxdex index --semantic` downloads the model."
            );
        };
        let embedded = counted(self.chunks - self.pending, "chunk");
        write!(
            f,
            "{embedded} embedded with {model}, {} of them new",
            thousands(self.added)
        )?;
        if self.pending > 0 {
            write!(f, "; {} pending", thousands(self.pending))?;
        }
        writeln!(f, ".")
    }
}

impl Render for NoVectors {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        f.write_str("searches rank by words alone until `ctxdex index --semantic` has run")
    }
}
