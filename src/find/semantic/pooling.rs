//! How the vectors of a text's tokens become one vector.

use serde_json::{Map, Value};

use super::unusable::Unusable;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pooling {
    #[default]
    Mean,
    Max,
    FirstToken,
    LastToken,
}

impl Pooling {
    /// Reads a model's `1_Pooling/config.json`. sentence-transformers names the mode in
    /// `pooling_mode` since version 5.4, and before that had a switch for each mode.
    pub fn parse(file: &[u8]) -> Result<Self, Unusable> {
        let settings: Map<String, Value> = serde_json::from_slice(file)?;
        let modes: Vec<&str> = match settings.get("pooling_mode") {
            Some(Value::String(mode)) => vec![mode],
            Some(Value::Array(modes)) => modes.iter().filter_map(Value::as_str).collect(),
            _ => {
                let switched_on = settings.iter().filter(|(_, value)| **value == true);
                switched_on
                    .filter_map(|(key, _)| key.strip_prefix("pooling_mode_"))
                    .collect()
            }
        };
        match modes[..] {
            // Vectors are normalised, so it makes no difference what their sum is divided by.
            [] | ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Ok(Self::Mean),
            ["max" | "max_tokens"] => Ok(Self::Max),
            ["cls" | "cls_token"] => Ok(Self::FirstToken),
            ["lasttoken"] => Ok(Self::LastToken),
            _ => Err(Unusable::Pooling(modes.join(" and "))),
        }
    }

    /// Pools `states`, which holds `dimensions` numbers for each token. The result's length is arbitrary.
    pub fn apply(self, states: &[f32], dimensions: usize) -> Vec<f32> {
        let mut tokens = states.chunks_exact(dimensions);
        let first = if self == Self::LastToken {
            tokens.next_back()
        } else {
            tokens.next()
        };
        let mut pooled = first.map_or_else(|| vec![0.0; dimensions], <[f32]>::to_vec);
        let combine: fn(f32, f32) -> f32 = match self {
            Self::FirstToken | Self::LastToken => return pooled,
            Self::Mean => std::ops::Add::add,
            Self::Max => f32::max,
        };
        for token in tokens {
            for (pooled, value) in pooled.iter_mut().zip(token) {
                *pooled = combine(*pooled, *value);
            }
        }
        pooled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(file: &str) -> Result<Pooling, String> {
        Pooling::parse(file.as_bytes()).map_err(|cause| cause.to_string())
    }

    #[test]
    fn both_forms_of_the_file_are_read() {
        let older = r#"{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false, "include_prompt": true}"#;
        assert_eq!(parse(older), Ok(Pooling::FirstToken));
        assert_eq!(parse(r#"{"pooling_mode": "cls"}"#), Ok(Pooling::FirstToken));
        assert_eq!(
            parse(r#"{"pooling_mode_max_tokens": true}"#),
            Ok(Pooling::Max)
        );
        assert_eq!(parse(r#"{"pooling_mode": ["mean"]}"#), Ok(Pooling::Mean));
    }

    #[test]
    fn an_unknown_mode_is_not_taken_for_the_mean() {
        let refusal = "its pooling, cls and max, is not supported";
        assert_eq!(
            parse(r#"{"pooling_mode": ["cls", "max"]}"#),
            Err(refusal.into())
        );
        assert!(parse(r#"{"pooling_mode_weightedmean_tokens": true}"#).is_err());
    }

    #[test]
    fn each_mode_pools_its_own_way() {
        let states = [1.0, 5.0, 3.0, 2.0];
        assert_eq!(Pooling::Mean.apply(&states, 2), [4.0, 7.0]);
        assert_eq!(Pooling::Max.apply(&states, 2), [3.0, 5.0]);
        assert_eq!(Pooling::FirstToken.apply(&states, 2), [1.0, 5.0]);
        assert_eq!(Pooling::LastToken.apply(&states, 2), [3.0, 2.0]);
    }
}
