//! Lays one config file over the settings so far, checking it against the defaults.

use serde::Deserialize;
use toml::de::{DeTable, DeValue, ValueDeserializer};
use toml::{Spanned, Table, Value};

use super::{DEFAULTS, OWN_FILE, Settings};
use crate::base::error::{Error, Result};
use crate::base::text;

const BUDGET: &str = "context.budget";
/// processkit's skill settings may spell the budget table this way.
const FLAT_BUDGET: &str = "context-budget";
const ANY_KEY: &str = "*";

pub struct Overlay<'a> {
    pub file: &'static str,
    pub text: &'a str,
}

impl Overlay<'_> {
    pub fn apply(&self, settings: &mut Settings) -> Result<()> {
        let written = DeTable::parse(self.text).map_err(|cause| {
            self.error(cause.span().map_or(0, |span| span.start), cause.message())
        })?;
        self.merge(written.get_ref(), &DEFAULTS, &[], settings)
    }

    fn merge(
        &self,
        written: &DeTable,
        schema: &Table,
        at: &[&str],
        settings: &mut Settings,
    ) -> Result<()> {
        for (key, value) in written {
            let (name, offset) = (text::key(key.get_ref()), key.span().start);
            if let (DeValue::Table(budget), true) =
                (value.get_ref(), at.is_empty() && name == FLAT_BUDGET)
            {
                let schema = DEFAULTS["context"]["budget"]
                    .as_table()
                    .expect("a default table");
                self.merge(budget, schema, &["context", "budget"], settings)?;
                continue;
            }
            let known = schema.iter().find(|(known, _)| text::key(known) == name);
            let known = known.map(|(known, model)| (known.as_str(), model));
            let Some((name, model)) =
                known.or_else(|| Some((key.get_ref().as_ref(), schema.get(ANY_KEY)?)))
            else {
                self.unknown(key.get_ref(), offset, schema, &at.join("."))?;
                continue;
            };
            let path = [at, &[name]].concat();
            match (value.get_ref(), model) {
                (DeValue::Table(inner), Value::Table(schema)) => {
                    table_at(&mut settings.table, &path);
                    self.merge(inner, schema, &path, settings)?;
                }
                _ => {
                    let value = self.fit(value, model, &path.join("."))?;
                    table_at(&mut settings.table, at).insert(name.into(), value);
                }
            }
            settings.origins.insert(
                path.join("."),
                (self.file, text::line_at(self.text, offset)),
            );
        }
        Ok(())
    }

    /// Other tools' files hold keys of their own, everywhere but in the budget.
    fn unknown(&self, key: &str, offset: usize, schema: &Table, table: &str) -> Result<()> {
        if self.file != OWN_FILE && !table.starts_with(BUDGET) {
            return Ok(());
        }
        let place = if table.is_empty() {
            String::new()
        } else {
            format!(" in [{table}]")
        };
        let advice = text::spelling_advice(key, schema.keys().map(String::as_str));
        Err(self.error(offset, format!("unknown key `{key}`{place}; {advice}")))
    }

    /// `written` as a value of the same type as `model`.
    fn fit(&self, written: &Spanned<DeValue>, model: &Value, key: &str) -> Result<Value> {
        let error = |cause: String| self.error(written.span().start, format!("{key}: {cause}"));
        let value = Value::deserialize(ValueDeserializer::from(written.clone()))
            .map_err(|cause| error(cause.message().into()))?;
        match (value, model) {
            (Value::Integer(number), _) if number < 0 => Err(error("cannot be negative".into())),
            (value, _) if value.same_type(model) => Ok(value),
            (value @ Value::String(_), Value::Array(_)) => Ok(Value::Array(vec![value])),
            (Value::Integer(number), Value::Float(_)) => Ok(Value::Float(number as f64)),
            (value, _) => Err(error(format!(
                "expected {}, found {} {value}",
                model.type_str(),
                value.type_str()
            ))),
        }
    }

    fn error(&self, offset: usize, cause: impl std::fmt::Display) -> Error {
        Error::invalid(format!(
            "{}:{}: {cause}",
            self.file,
            text::line_at(self.text, offset)
        ))
    }
}

fn table_at<'a>(table: &'a mut Table, path: &[&str]) -> &'a mut Table {
    path.iter().fold(table, |table, name| {
        let value = table.entry(*name).or_insert_with(|| Table::new().into());
        value
            .as_table_mut()
            .expect("the defaults have a table here")
    })
}
