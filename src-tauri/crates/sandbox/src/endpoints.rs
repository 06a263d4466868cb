//! The addresses at which a confined program finds the proxy and its granted ports.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener},
};

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::target::Target;

/// The proxy's port in a sandbox that has its own network. It is above Linux's range of ephemeral ports.
const PRIVATE_NETWORK_PORT: u16 = 61080;
const MAX_GRANTS: usize = 200;

pub struct ProxyEndpoints {
    pub proxy: SocketAddr,
    /// The listener and its `user:password`, if the sandbox shares the computer's loopback, where other users could
    /// reach the proxy.
    shared: Option<(TcpListener, String)>,
    pub granted: Vec<Target>,
}

impl ProxyEndpoints {
    pub fn new(ports: &[String], own_network: bool) -> io::Result<Self> {
        let granted = ports.iter().filter_map(|port| Target::parse(port, None)).take(MAX_GRANTS).collect();
        if own_network {
            return Ok(Self { proxy: (Ipv4Addr::LOCALHOST, PRIVATE_NETWORK_PORT).into(), shared: None, granted });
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

    /// The loopback address at which a granted host appears in a sandbox that has its own network. A host that was
    /// granted by a remote IP address has none.
    pub fn local_address_of(&self, host: &str) -> Option<IpAddr> {
        match host.parse::<IpAddr>() {
            Ok(address) => address.is_loopback().then_some(address),
            Err(_) if host == "localhost" => Some(Ipv4Addr::LOCALHOST.into()),
            Err(_) => {
                let index = u8::try_from(self.granted().position(|(granted, _)| granted == host)?).ok()?;
                Some(Ipv4Addr::new(127, 0, 2, index + 1).into())
            }
        }
    }

    pub fn authorization(&self) -> Option<String> {
        self.shared.as_ref().map(|(_, login)| format!("Basic {}", BASE64_STANDARD.encode(login)))
    }

    /// Returns every listener, each with the granted target that it forwards to, or with `None` if it is the HTTP
    /// proxy's. `listeners` holds the listeners that the launcher opened in the sandbox.
    pub fn into_listeners(mut self, mut listeners: Vec<TcpListener>) -> Vec<(TcpListener, Option<Target>)> {
        listeners.extend(self.shared.take().map(|(listener, _)| listener));
        let target = |listener: &TcpListener| {
            let address = listener.local_addr().ok().filter(|address| *address != self.proxy)?;
            let is_there =
                |to: &&Target| to.port == address.port() && self.local_address_of(&to.host) == Some(address.ip());
            self.granted.iter().find(is_there).cloned()
        };
        let with_target = |listener| {
            let target = target(&listener);
            (listener, target)
        };
        listeners.into_iter().map(with_target).collect()
    }
}
