// The questions of ssh.
export function LoginDialog() {
  return null;
}
