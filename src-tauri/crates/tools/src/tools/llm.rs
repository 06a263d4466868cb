//! `llm`: asks the session's model one prompt, or many side by side.

use assay_protocol::{Error, ErrorKind, Result, limits};
use futures_util::{StreamExt, stream};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    Answer, Audience, Context, Services,
    effects::{Effects, Evidence},
    fitting,
    tool::Tool,
    tools::delegate::{answer_list, failure_text},
};

const MOST_PROMPTS: usize = 1000;
const AT_ONCE: usize = 8;

pub struct Llm;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    /// A text, or a list of up to 1,000 texts.
    #[schemars(with = "String")]
    prompt: Value,
}

impl Tool for Llm {
    const NAME: &str = "llm";
    const DESCRIPTION: &str = "Ask the model, with no tools or history. A list of prompts gives a list of answers: use it from a cell, to label or extract.";
    const EFFECTS: Effects = Effects { evidence: Evidence::ModelText, ..Effects::NONE };
    const LISTED: bool = false;
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let services = &*context.services;
        let prompts = match args.prompt {
            Value::Array(prompts) => prompts,
            one => return services.ask_model(prompt_text(one, "The prompt")?).await.map(Answer::of),
        };
        if prompts.len() > MOST_PROMPTS {
            let count = prompts.len();
            return Err(Error::limit(format!(
                "llm takes at most {MOST_PROMPTS} prompts, and was given {count}. Send them in batches."
            )));
        }
        let numbered =
            prompts.into_iter().zip(1..).map(|(prompt, number)| prompt_text(prompt, &format!("Prompt {number}")));
        let mut answers = ask_all(services, numbered.collect::<Result<_>>()?).await?;
        if context.audience == Audience::Model {
            fitting::share(&mut answers, context.answer_bytes);
        }
        Ok(answer_list(Self::NAME, answers))
    }
}

fn prompt_text(prompt: Value, which: &str) -> Result<String> {
    match prompt {
        Value::String(text) if text.trim().is_empty() => {
            Err(Error::invalid(format!("{which} is empty. Nothing was asked.")))
        }
        Value::String(text) => limits::check_text("prompt", &text).map(|()| text),
        other => {
            Err(Error::invalid(format!("{which} is {:.60}, which is not text. Nothing was asked.", other.to_string())))
        }
    }
}

/// Answers are paid for, so one failure does not lose the others. It is an error only if there is no answer at all.
async fn ask_all(services: &dyn Services, prompts: Vec<String>) -> Result<Vec<String>> {
    let mut answers = vec![None; prompts.len()];
    let ask = |(at, prompt)| async move { (at, services.ask_model(prompt).await) };
    let mut asked = stream::iter(prompts.into_iter().enumerate()).map(ask).buffer_unordered(AT_ONCE);
    let mut has_answer = false;
    let mut failures_in_a_row = 0;
    let mut last_failure = None;
    while let Some((at, outcome)) = asked.next().await {
        match outcome {
            Ok(answer) => {
                answers[at] = Some(answer);
                has_answer = true;
                failures_in_a_row = 0;
            }
            Err(error) => {
                answers[at] = Some(failure_text(&error.message));
                failures_in_a_row += 1;
                let should_give_up = error.kind == ErrorKind::Denied || failures_in_a_row == 2 * AT_ONCE;
                last_failure = Some(error);
                if should_give_up {
                    break;
                }
            }
        }
    }
    let given_up = match last_failure {
        Some(error) if !has_answer => return Err(error),
        Some(error) => failure_text(&format!("given up, after: {}", error.message)),
        None => String::new(),
    };
    Ok(answers.into_iter().map(|answer| answer.unwrap_or_else(|| given_up.clone())).collect())
}
