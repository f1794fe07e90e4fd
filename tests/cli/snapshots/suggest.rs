use super::transcript::Transcript;
use crate::suggest::pottery;

#[test]
fn prompts_and_files() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    transcript.run_both("suggest my celadon glaze is crazing after the reduction firing");
    transcript.run("suggest --explain my celadon glaze is crazing after the reduction firing");
    transcript.run_both("suggest good morning");
    transcript.run_both("suggest --for api/orders_query.sql");
    transcript.run("suggest --for web/not/yet.sql --session one");
    transcript.run("suggest --for web/not/yet.sql --session one");
    transcript.run("suggest --for ../elsewhere.sql");
    transcript.filter(r"\d{4}-\d\d-\d\d", "[TODAY]");
    transcript.run("usage");
    transcript.assert_matches("suggest-prompts-and-files");
}
