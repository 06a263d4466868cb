//! The SOCKS5 handshake (RFC 1928, and RFC 1929 for the login).
//!
//! hyper-util has one too, but it drops any bytes from the target that arrive together with the server's last reply.

use std::io;

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::target::Target;

/// Asks the SOCKS server on `stream` to connect it to `target`.
pub async fn connect(stream: &mut TcpStream, login: Option<(&str, &str)>, target: &Target) -> io::Result<()> {
    let with_length = |text: &str| {
        Ok::<_, io::Error>([&[u8::try_from(text.len()).map_err(io::Error::other)?], text.as_bytes()].concat())
    };
    let mut reply = [0; 2];
    stream.write_all(if login.is_some() { &[5, 2, 0, 2] } else { &[5, 1, 0] }).await?;
    stream.read_exact(&mut reply).await?;
    if let ([_, 2], Some((user, password))) = (reply, login) {
        stream.write_all(&[vec![1], with_length(user)?, with_length(password)?].concat()).await?;
        stream.read_exact(&mut reply).await?;
    }
    if reply[1] != 0 {
        return Err(io::Error::other("the login is missing or wrong"));
    }
    stream
        .write_all(&[vec![5, 1, 0, 3], with_length(&target.host)?, target.port.to_be_bytes().into()].concat())
        .await?;
    let mut reply = [0; 5];
    stream.read_exact(&mut reply).await?;
    let rest_of_address = match reply {
        [_, 0, _, 1, _] => 3,
        [_, 0, _, 4, _] => 15,
        [_, 0, _, _, length] => usize::from(length),
        [_, code, ..] => return Err(io::Error::other(format!("SOCKS error {code}"))),
    };
    stream.read_exact(&mut vec![0; rest_of_address + 2]).await.map(drop)
}
