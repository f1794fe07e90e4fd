//! A real model with no layers, in which synonyms share an axis and other words mean nothing.

use std::fs;
use std::path::Path;

use serde_json::{Map, Value, json};

const SYNONYMS: [[&str; 2]; 4] = [
    ["car", "automobile"],
    ["dog", "puppy"],
    ["doctor", "physician"],
    ["violin", "fiddle"],
];
const SPECIAL: [&str; 4] = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"];
const DIMENSIONS: usize = 32;
const POSITIONS: usize = 512;

pub fn write(folder: &Path) {
    let words: Vec<&str> = SPECIAL
        .into_iter()
        .chain(SYNONYMS.into_iter().flatten())
        .collect();
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": DIMENSIONS, "intermediate_size": 1,
        "num_attention_heads": 1, "num_hidden_layers": 0, "max_position_embeddings": POSITIONS,
        "type_vocab_size": 1, "vocab_size": words.len(), "layer_norm_eps": 1e-12,
    });
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("config.json"), config.to_string()).unwrap();
    fs::write(folder.join("tokenizer.json"), tokenizer(&words).to_string()).unwrap();
    fs::write(folder.join("model.safetensors"), weights(&words)).unwrap();
}

fn tokenizer(words: &[&str]) -> Value {
    let vocabulary: Map<_, _> = words
        .iter()
        .zip(0..)
        .map(|(word, id)| (word.to_string(), json!(id)))
        .collect();
    json!({
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "strip_accents": null, "lowercase": true},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100, "vocab": vocabulary},
    })
}

fn weights(words: &[&str]) -> Vec<u8> {
    let axis_of = |word| SYNONYMS.iter().position(|pair| pair.contains(word));
    let rows = words
        .iter()
        .flat_map(|word| (0..DIMENSIONS).map(move |axis| f32::from(axis_of(word) == Some(axis))));
    let tensors = [
        (
            "word_embeddings.weight",
            vec![words.len(), DIMENSIONS],
            rows.collect(),
        ),
        (
            "position_embeddings.weight",
            vec![POSITIONS, DIMENSIONS],
            vec![0.0; POSITIONS * DIMENSIONS],
        ),
        (
            "token_type_embeddings.weight",
            vec![1, DIMENSIONS],
            vec![0.0; DIMENSIONS],
        ),
        ("LayerNorm.weight", vec![DIMENSIONS], vec![1.0; DIMENSIONS]),
        ("LayerNorm.bias", vec![DIMENSIONS], vec![0.0; DIMENSIONS]),
    ];
    let (mut header, mut data) = (Map::new(), Vec::new());
    for (name, shape, values) in tensors {
        let start = data.len();
        data.extend(values.into_iter().flat_map(f32::to_le_bytes));
        header.insert(
            format!("embeddings.{name}"),
            json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]}),
        );
    }
    let header = Value::Object(header).to_string();
    [
        &(header.len() as u64).to_le_bytes(),
        header.as_bytes(),
        &data,
    ]
    .concat()
}
