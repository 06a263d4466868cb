//! One attempt: a request goes out, and its response is read to the end.

use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::{Response, Url};
use serde_json::Value;
use tokio::time::timeout;

use crate::connection::Target;
use crate::error::Failure;
use crate::limits::{ERROR_BYTES, EVENT_BYTES, REQUEST_BYTES, STREAM_BYTES};
use crate::wire::{Decoder, Outgoing, Stage};
use crate::{ErrorKind, Reply, address, http, refusal, sse};

/// How long to wait for what only adds detail: the token counts after a reply, or the body of an error.
const AFTERWORD: Duration = Duration::from_secs(5);

type OnText<'a> = &'a mut (dyn FnMut(&str) + Send);

pub(crate) struct Exchange<'a> {
    pub target: &'a Target,
    pub silence: Duration,
}

impl Exchange<'_> {
    pub async fn reply(&self, outgoing: Outgoing<'_>, on_text: OnText<'_>) -> Result<Reply, Failure> {
        if outgoing.body.len() > REQUEST_BYTES {
            let mut failure = Failure::too_large("The conversation", REQUEST_BYTES);
            failure.kind = ErrorKind::ContextOverflow;
            return Err(failure);
        }
        let mut response = self.send(outgoing.url, Some(outgoing.body)).await?;
        let mut decoder = outgoing.decoder;

        // Content types are often wrong, so the first character says what is coming.
        let mut start = Vec::new();
        while opening(&start).is_empty() || start.len() < BOM.len() {
            start.extend(self.chunk(&mut response, self.silence).await?.ok_or_else(Failure::cut_off)?);
            if start.len() > ERROR_BYTES {
                break;
            }
        }
        match opening(&start).first() {
            Some(b'<') => Err(Failure::not_a_model(opening(&start))),
            Some(b'{' | b'[') if !decoder.reads_lines() => {
                decoder.whole(&self.json(response, start).await?, on_text)?;
                decoder.finish(on_text)
            }
            _ => self.stream(response, start, decoder, on_text).await,
        }
    }

    pub async fn get(&self, url: Url) -> Result<Value, Failure> {
        self.json(self.send(url, None).await?, Vec::new()).await
    }

    pub async fn post(&self, url: Url, body: &Value) -> Result<Value, Failure> {
        self.json(self.send(url, Some(body.to_string())).await?, Vec::new()).await
    }

    async fn stream(
        &self,
        mut response: Response,
        start: Vec<u8>,
        mut decoder: Box<dyn Decoder + '_>,
        on_text: OnText<'_>,
    ) -> Result<Reply, Failure> {
        let mut parser = sse::Parser::new(decoder.reads_lines());
        let (mut bytes, mut total, mut stage) = (start.clone(), 0, None);
        loop {
            total += bytes.len();
            if total > STREAM_BYTES {
                return Err(Failure::too_large("The model's reply", STREAM_BYTES));
            }
            for event in parser.push(&bytes)? {
                stage = Some(decoder.event(&event, on_text)?);
                if stage == Some(Stage::Ended) {
                    return decoder.finish(on_text);
                }
            }
            let stopped = stage == Some(Stage::Stopped);
            match self.chunk(&mut response, if stopped { AFTERWORD.min(self.silence) } else { self.silence }).await {
                Ok(Some(more)) => bytes = more,
                Err(failure) if !stopped => return Err(failure),
                Ok(None) | Err(_) => break,
            }
        }
        match parser.finish() {
            Some(last) if !is_cut_short(&last) => drop(decoder.event(&last, on_text)?),
            None if stage.is_none() && !is_event_stream(&response) => return Err(Failure::not_a_model(&start)),
            _ => {}
        }
        decoder.finish(on_text)
    }

    async fn send(&self, url: Url, body: Option<String>) -> Result<Response, Failure> {
        let client = http::client(&url).await?;
        let request = match body {
            Some(body) => client.post(url).header(CONTENT_TYPE, "application/json").body(body),
            None => client.get(url),
        };
        let sent = timeout(self.silence, request.headers(self.target.headers.clone()).send()).await;
        let response = sent.map_err(|_| self.stalled())?.map_err(|error| http::failure(&self.target.base, &error))?;
        if response.status().is_success() { Ok(response) } else { Err(self.refused(response).await) }
    }

    async fn refused(&self, mut response: Response) -> Failure {
        let header = |name| response.headers().get(name)?.to_str().ok();
        let elsewhere = header(LOCATION.as_str()).and_then(|location| response.url().join(location).ok());
        if let Some(url) = elsewhere.filter(|_| response.status().is_redirection()) {
            let fix =
                "If the model is there, make that the base URL in Settings. If it is a sign-in page, ask for a key.";
            let cause = format!("{} redirects elsewhere", self.target.server());
            return Failure::new(ErrorKind::Rejected, cause, fix).quoting(address::shown(&url));
        }
        let should_retry = header("x-should-retry").and_then(|value| value.parse::<bool>().ok());
        let mut body = Vec::new();
        while body.len() < ERROR_BYTES
            && let Ok(Some(bytes)) = self.chunk(&mut response, AFTERWORD.min(self.silence)).await
        {
            body.extend(bytes);
        }
        let mut failure =
            refusal::explain(self.target, Some(response.status().as_u16()), &String::from_utf8_lossy(&body));
        failure.wait = assay_http::asked_wait(response.headers()).or(failure.wait);
        if matches!(failure.kind, ErrorKind::Transient | ErrorKind::Rejected) {
            failure.retry = should_retry.unwrap_or(failure.retry);
        }
        failure
    }

    async fn json(&self, mut response: Response, mut body: Vec<u8>) -> Result<Value, Failure> {
        while let Some(bytes) = self.chunk(&mut response, self.silence).await? {
            body.extend(bytes);
            if body.len() > EVENT_BYTES {
                return Err(Failure::too_large("The server's reply", EVENT_BYTES));
            }
        }
        let body = opening(&body);
        serde_json::from_slice(body)
            .map_err(|error| if error.is_eof() { Failure::cut_off() } else { Failure::not_a_model(body) })
    }

    async fn chunk(&self, response: &mut Response, silence: Duration) -> Result<Option<Vec<u8>>, Failure> {
        let chunk = timeout(silence, response.chunk()).await.map_err(|_| self.stalled())?;
        Ok(chunk.map_err(|error| http::failure(&self.target.base, &error))?.map(Vec::from))
    }

    fn stalled(&self) -> Failure {
        Failure::passing(format!("{} sent nothing for {} s", self.target.server(), self.silence.as_secs_f32()))
    }
}

const BOM: &[u8] = "\u{feff}".as_bytes();

fn opening(body: &[u8]) -> &[u8] {
    body.strip_prefix(BOM).unwrap_or(body).trim_ascii_start()
}

fn is_event_stream(response: &Response) -> bool {
    response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"))
}

fn is_cut_short(event: &sse::Event) -> bool {
    serde_json::from_str::<Value>(&event.data).is_err_and(|error| error.is_eof())
}
