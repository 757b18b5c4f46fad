//! Proxies and HTTPS.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::Ordering;

use crate::support::https::Https;
use crate::support::mail::numbered;
use crate::support::server::{Server, answer, listen};
use crate::support::{Ran, Sandbox, tools};

fn fetch_with(variables: &[(&str, &str)], url: &str) -> Ran {
    Sandbox::new().run_with(variables, &["fetch", url])
}

fn one_mail() -> Server {
    Server::start(|_| answer(200, "", numbered(0..1)))
}

/// Carries bytes both ways between a client and the server at `address`.
fn tunnel(client: &TcpStream, address: &str) -> io::Result<()> {
    let server = TcpStream::connect(address)?;
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let _ = io::copy(&mut &*client, &mut &server);
            server.shutdown(Shutdown::Both)
        });
        let _ = io::copy(&mut &server, &mut &*client);
        client.shutdown(Shutdown::Both)
    })
}

#[test]
fn plain_http_asks_its_proxy_for_the_whole_url() {
    let (site, proxy) = (one_mail(), one_mail());
    let url = site.url("/lamp.mbox?a=1");
    let with_login = proxy.origin.replace("//", "//ada:s%40cret@");
    let ran = fetch_with(&[("http_proxy", &with_login)], &url);
    ran.ok().says("1 added");
    assert!(site.requests().is_empty());
    let request = proxy.requests().pop().unwrap();
    assert_eq!((request.method.as_str(), &request.path), ("GET", &url));
    assert_eq!(request.header("host"), site.origin.strip_prefix("http://"));
    let login = request.header("proxy-authorization");
    assert_eq!(login, Some("Basic YWRhOnNAY3JldA=="));
}

#[test]
fn a_proxy_that_curl_would_not_use_is_not_used() {
    let (site, proxy) = (one_mail(), one_mail());
    let address = proxy.origin.as_str();
    for variables in [
        [("HTTP_PROXY", address), ("https_proxy", address)],
        [("all_proxy", address), ("no_proxy", "a, 127.0.0.0/8")],
    ] {
        fetch_with(&variables, &site.url("/lamp.mbox")).ok();
    }
    assert!(proxy.requests().is_empty());
}

#[test]
fn a_proxy_that_cannot_be_used_is_not_gone_around() {
    let site = one_mail();
    let url = site.url("/lamp.mbox");
    let unknown = one_mail().origin.replace("http://", "gopher://ada:secret@");
    let ran = fetch_with(&[("ALL_PROXY", &unknown)], &url).fails("$ALL_PROXY names no");
    assert!(!ran.err.contains("secret"));
    let mute = format!("socks5://{}", listen(|_| Ok(())));
    fetch_with(&[("all_proxy", &mute)], &url).fails("through the proxy in $all_proxy");
    assert!(site.requests().is_empty());
}

#[test]
fn a_socks_proxy_is_used() {
    const CONNECT_TO_IPV4: [u8; 4] = [5, 1, 0, 1];
    let (site, behind_proxy) = (one_mail(), one_mail());
    let target = behind_proxy.origin.replace("http://", "");
    let proxy = listen(move |mut client| {
        let mut greeting = [0; 2];
        client.read_exact(&mut greeting)?;
        client.read_exact(&mut vec![0; greeting[1].into()])?;
        client.write_all(&[5, 0])?;
        let mut request = [0; 10];
        client.read_exact(&mut request)?;
        assert_eq!(request[..4], CONNECT_TO_IPV4);
        client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
        tunnel(&client, &target)
    });
    let proxy = format!("socks5://{proxy}");
    let ran = fetch_with(&[("ALL_PROXY", &proxy)], &site.url("/lamp.mbox"));
    ran.ok().says("1 added");
    assert!(site.requests().is_empty());
}

#[test]
fn https_trusts_the_authorities_of_the_system_and_no_others() {
    if !tools::available(&[tools::OPENSSL]) {
        return;
    }
    let site = Https::in_front_of(&one_mail().origin);
    let url = format!("https://{}/lamp.mbox", site.address);
    let ran = fetch_with(&[], &url).fails("certificate is not trusted");
    ran.says("SSL_CERT_FILE");
    assert_eq!(site.connections.load(Ordering::SeqCst), 1);

    let trust = ("SSL_CERT_FILE", site.authority.as_str());
    fetch_with(&[trust], &url).ok().says("1 added");
    let other_name = url.replace("127.0.0.1", "localhost");
    fetch_with(&[trust], &other_name).fails("certificate is not trusted");
}

#[test]
fn https_goes_through_a_tunnel_and_a_proxy_may_itself_be_https() {
    if !tools::available(&[tools::OPENSSL]) {
        return;
    }
    let site = Https::in_front_of(&one_mail().origin);
    let address = site.address.clone();
    let proxy = Server::serve(move |_, client| {
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        tunnel(client, &address)
    });
    let trust = ("SSL_CERT_FILE", site.authority.as_str());
    let url = format!("https://{}/lamp.mbox", site.address);
    fetch_with(&[trust, ("HTTPS_PROXY", &proxy.origin)], &url).ok();
    let request = proxy.requests().pop().unwrap();
    assert_eq!([request.method, request.path], ["CONNECT", &site.address]);

    let plain = one_mail();
    let secure_proxy = format!("https://{}", site.address);
    fetch_with(
        &[trust, ("http_proxy", &secure_proxy)],
        &plain.url("/a.mbox"),
    )
    .ok();
    assert!(plain.requests().is_empty());
}
