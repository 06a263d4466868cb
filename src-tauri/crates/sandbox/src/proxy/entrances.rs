//! The addresses at which a confined program finds the proxy and its granted ports.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener},
};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::request::Target;

/// In a network of its own. It is above the ports that Linux hands out by itself.
const OWN_PORT: u16 = 61080;
const MOST_GRANTS: usize = 200;

pub struct Entrances {
    pub proxy: SocketAddr,
    /// On the computer's own loopback, where other users could reach it, the proxy has a password.
    shared: Option<(TcpListener, String)>,
    pub(super) granted: Vec<Target>,
}

impl Entrances {
    pub fn new(ports: &[String], own_network: bool) -> io::Result<Self> {
        let granted = ports.iter().filter_map(|port| Target::parse(port, None)).take(MOST_GRANTS).collect();
        if own_network {
            return Ok(Self { proxy: (Ipv4Addr::LOCALHOST, OWN_PORT).into(), shared: None, granted });
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let login = format!("assay:{}", uuid::Uuid::new_v4().simple());
        Ok(Self { proxy: listener.local_addr()?, shared: Some((listener, login)), granted })
    }

    pub fn variables(&self) -> impl Iterator<Item = (&'static str, String)> {
        let login = self.shared.as_ref().map(|(_, login)| format!("{login}@")).unwrap_or_default();
        let url = format!("http://{login}{}", self.proxy);
        let names = ["http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"];
        names.into_iter().map(move |name| (name, url.clone())).chain([("NODE_USE_ENV_PROXY", "1".into())])
    }

    /// Each granted host and port.
    pub fn granted(&self) -> impl Iterator<Item = (&str, u16)> {
        self.granted.iter().map(|target| (target.host.as_str(), target.port))
    }

    /// The loopback address that stands for a granted host in a network of its own. Another computer's number has none.
    pub fn stand_in(&self, host: &str) -> Option<IpAddr> {
        match host.parse::<IpAddr>() {
            Ok(address) => address.is_loopback().then_some(address),
            Err(_) if host == "localhost" => Some(Ipv4Addr::LOCALHOST.into()),
            Err(_) => {
                let index = u8::try_from(self.granted().position(|(granted, _)| granted == host)?).ok()?;
                Some(Ipv4Addr::new(127, 0, 2, index + 1).into())
            }
        }
    }

    pub(super) fn authorization(&self) -> Option<String> {
        self.shared.as_ref().map(|(_, login)| format!("Basic {}", BASE64_STANDARD.encode(login)))
    }

    /// With where each leads, if it is not the proxy's. `inside` are those that the launcher made.
    pub(super) fn into_listeners(mut self, mut inside: Vec<TcpListener>) -> Vec<(TcpListener, Option<Target>)> {
        inside.extend(self.shared.take().map(|(listener, _)| listener));
        let target = |listener: &TcpListener| {
            let address = listener.local_addr().ok().filter(|address| *address != self.proxy)?;
            let is_there = |to: &&Target| to.port == address.port() && self.stand_in(&to.host) == Some(address.ip());
            self.granted.iter().find(is_there).cloned()
        };
        inside.into_iter().map(|listener| (target(&listener), listener)).map(|(to, listener)| (listener, to)).collect()
    }
}
