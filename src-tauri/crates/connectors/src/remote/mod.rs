//! Calls one outside service: at its pace, on permitted hosts, with a key that goes nowhere else.

mod pace;
mod reply;

use std::time::Duration;

use assay_protocol::{Error, params::Secret};
pub(crate) use pace::{Pace, Paces};
use parking_lot::Mutex;
pub(crate) use reply::Reply;
use reqwest::{Response, StatusCode, Url, header, redirect::Policy};
use serde_json::Value;
use tokio::time::timeout;

use crate::{
    HostGate, Outcome,
    http::{self, MOST_REDIRECTS},
};

pub(crate) const TRIES: u32 = 3;
/// For a reply to begin, and again for it to arrive.
pub(crate) const REPLY_TIME: Duration = Duration::from_secs(45);
const MOST_REPLY_BYTES: usize = 32 << 20;

/// A database or a search engine.
#[derive(Debug, Clone, Copy)]
pub struct About {
    pub name: &'static str,
    pub label: &'static str,
    /// None if the user must give one.
    pub default_url: Option<&'static str>,
    pub takes_key: bool,
}

/// What the user set for a service.
#[derive(Debug, Clone, Default)]
pub struct Access {
    pub base_url: Option<String>,
    pub api_key: Option<Secret>,
    pub email: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Request {
    pub url: Url,
    /// With one, it is a POST.
    pub body: Option<Value>,
    pub key: KeyPlace,
}

#[derive(Clone, Copy)]
pub(crate) enum KeyPlace {
    Nowhere,
    Parameter(&'static str),
    Bearer,
}

/// Lasts for one call of a tool, in which a host is asked about once.
pub(crate) struct Remote<'a> {
    pub label: &'static str,
    pub access: &'a Access,
    pace: Pace,
    gate: &'a dyn HostGate,
    permitted: Mutex<Vec<(String, u16)>>,
}

impl<'a> Remote<'a> {
    pub fn new(label: &'static str, access: &'a Access, pace: Pace, gate: &'a dyn HostGate) -> Self {
        Self { label, access, pace, gate, permitted: Mutex::default() }
    }

    /// For another's server, whose pace is not this service's.
    pub fn elsewhere(&self, label: &'static str) -> Self {
        let pace = Paces::default().of(label, self.access, Duration::ZERO);
        Self { label, pace, permitted: Mutex::new(self.permitted.lock().clone()), ..*self }
    }

    /// On the mirror, if there is one. It takes the place of the scheme and the host.
    pub fn locate(&self, address: &str) -> Outcome<Url> {
        let mut url = http::checked(address, None)?;
        if let Some(base) = &self.access.base_url {
            let mut mirror = http::checked(base, None).map_err(|_| {
                let fix = "It must begin with https:// or http://, and hold no password. Correct it in Settings.";
                Error::invalid(format!("The base URL of {} cannot be used. {fix}", self.label))
            })?;
            let prefix = mirror.path().trim_end_matches('/');
            let rest = url.path().strip_prefix(prefix).filter(|rest| rest.is_empty() || rest.starts_with('/'));
            mirror.set_path(&format!("{prefix}{}", rest.unwrap_or(url.path())));
            mirror.set_query(url.query());
            url = mirror;
        }
        Ok(url)
    }

    /// A reply that is no success is an error.
    pub async fn ask(&self, request: Request) -> Outcome<Reply> {
        Ok(self.exchange(request).await?.succeeded()?)
    }

    /// Whatever its status. Every request only reads, so one whose connection breaks is sent again.
    pub async fn exchange(&self, request: Request) -> Outcome<Reply> {
        let mut tries = 0;
        loop {
            tries += 1;
            match async { self.read(self.send(request.clone()).await?).await }.await {
                Err(failure) if failure.is_cut && tries < TRIES => {}
                done => return done,
            }
        }
    }

    /// Follows redirects. The body is still to be read.
    pub async fn send(&self, mut request: Request) -> Outcome<Response> {
        for _ in 0..=MOST_REDIRECTS {
            let mut permitted = self.permitted.lock().clone();
            http::permit_once(&request.url, self.gate, &mut permitted).await?;
            *self.permitted.lock() = permitted;
            let response = Box::pin(self.persist(&request)).await?;
            let status = response.status();
            let Some(location) = http::field(&response, header::LOCATION).filter(|_| status.is_redirection()) else {
                return Ok(response);
            };
            let mut next = http::checked(&self.struck(location), Some(&request.url))?;
            if let KeyPlace::Parameter(name) = request.key {
                let pairs: Vec<_> = next.query_pairs().into_owned().filter(|(other, _)| other != name).collect();
                next.query_pairs_mut().clear().extend_pairs(pairs);
            }
            if next.origin() != request.url.origin() {
                request.key = KeyPlace::Nowhere;
            }
            if status == StatusCode::SEE_OTHER {
                request.body = None;
            }
            request.url = next;
        }
        Err(Error::limit(format!("{} redirects more than {MOST_REDIRECTS} times.", self.label)).into())
    }

    /// Tries again while the service is busy.
    async fn persist(&self, request: &Request) -> Outcome<Response> {
        let client = http::client(&request.url, Policy::none()).await?;
        let mut tries = 0;
        loop {
            tries += 1;
            let mut url = request.url.clone();
            if let (KeyPlace::Parameter(name), Some(key)) = (request.key, &self.access.api_key) {
                url.query_pairs_mut().append_pair(name, key.expose());
            }
            let mut builder = match &request.body {
                Some(body) => client.post(url).json(body),
                None => client.get(url),
            };
            if let (KeyPlace::Bearer, Some(key)) = (request.key, &self.access.api_key) {
                builder = builder.bearer_auth(key.expose());
            }
            let mut turn = self.pace.turn(self.label).await?;
            self.gate.confirm(http::host(&request.url))?;
            let sent = timeout(REPLY_TIME, builder.header(header::ACCEPT_ENCODING, "identity").send()).await;
            let response = sent.map_err(|_| self.late())?.map_err(|error| http::broke(self.label, &error))?;
            let is_busy = matches!(response.status().as_u16(), 429 | 500 | 502 | 503 | 504);
            turn.end(response.headers(), is_busy.then_some(tries));
            if !is_busy || tries == TRIES {
                return Ok(response);
            }
        }
    }

    pub async fn read(&self, mut response: Response) -> Outcome<Reply> {
        let (status, headers) = (response.status(), response.headers().clone());
        let too_large = || Error::limit(format!("{} answered with over 32 MiB. Ask for fewer records.", self.label));
        let mut bytes = Vec::new();
        let arrive = async {
            while let Some(chunk) = response.chunk().await.map_err(|error| http::broke(self.label, &error))? {
                bytes.extend_from_slice(&chunk);
                if bytes.len() > MOST_REPLY_BYTES {
                    return Err(too_large().into());
                }
            }
            Outcome::Ok(())
        };
        timeout(REPLY_TIME, arrive).await.map_err(|_| self.late())??;
        if bytes.starts_with(&[0x1f, 0x8b]) {
            bytes = http::unpack(bytes, MOST_REPLY_BYTES).await.unwrap_or_default();
            if bytes.len() > MOST_REPLY_BYTES {
                return Err(too_large().into());
            }
        }
        let text = self.struck(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim().to_owned());
        Ok(Reply { label: self.label, status, headers, text })
    }

    pub fn late(&self) -> Error {
        Error::unavailable(format!("{} gave no answer within {} s. Try again later.", self.label, REPLY_TIME.as_secs()))
    }

    /// Services quote a key that they refuse.
    fn struck(&self, text: String) -> String {
        match self.access.api_key.as_ref().filter(|key| key.expose().len() > 3) {
            Some(key) => text.replace(key.expose(), "[key]"),
            None => text,
        }
    }
}
