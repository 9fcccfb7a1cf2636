// The process that a gateway starts for the fake agent. It passes lines to and from the test, and runs the agent's commands.
import { spawn } from 'node:child_process';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';

const test = connect(Number(process.argv[2]), '127.0.0.1');
const tell = (message) => test.write(`${JSON.stringify(message)}\n`);
tell({ started: { pid: process.pid, env: process.env } });
console.log('A banner, as some agents print.');

createInterface({ input: process.stdin })
  .on('line', (line) => test.write(`${line}\n`))
  .on('close', () => process.exit());

createInterface({ input: test }).on('line', (line) => {
  const { run, cwd, exit } = JSON.parse(line);
  if (exit) process.stderr.write(`Error: ${exit}\n`, () => process.exit(3));
  else if (run === undefined) console.log(line);
  else {
    // In a group of its own, and left running on a cancel, as some agents do.
    const child = spawn('bash', ['-c', `exec 2>&1; ${run}`], {
      cwd,
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    let output = '';
    child.stdout.on('data', (chunk) => {
      output += chunk;
    });
    child.on('close', (status) => tell({ ran: { status, output } }));
  }
});
test.on('close', () => process.exit());
