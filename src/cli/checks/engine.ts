// Checks whether an engine starts. It opens no session, so no model is asked and its sign-in is not tested.

import { type Finding, fault, ok, warning, withDeadline } from '../../checks/finding.ts';
import type { ConfigStore } from '../../config/store.ts';
import { Connection } from '../../features/engines/acp/connection.ts';
import { AgentFault } from '../../features/engines/acp/rpc.ts';
import { definitionOf } from '../../features/engines/definitions.ts';
import { canHide } from '../../features/engines/hiding.ts';
import { textOf } from '../../i18n/problem.ts';
import { joined, t, verbatim } from '../../i18n/text.ts';
import { ownersEnvironment } from '../../tools/shell/environment.ts';

/** The first start of an engine reads some hundreds of megabytes. */
const DEADLINE_SECONDS = 45;

export function checkEngine({ current, secrets }: ConfigStore, home: string, name: string): Promise<Finding> {
  const definition = definitionOf(name, current, home);
  const { label } = definition;
  return withDeadline(async (signal) => {
    const argv = definition.argv();
    const env = { ...ownersEnvironment(secrets.scrub(process.env)), ...definition.env(home) };
    try {
      await (await Connection.start({ argv, env }, signal)).close();
    } catch (error) {
      const { en, zh } = textOf(error);
      const said = error instanceof AgentFault && error.said !== '' && verbatim(error.said);
      return fault(joined([t(`${label} cannot start. ${en}`, `${label} 无法启动：${zh}`), said], ' '));
    }
    if (definition.readsUnasked && !canHide({ env: () => process.env }))
      return warning(
        t(
          `${label} starts, but reads files without asking, and hiding secrets from it needs bubblewrap on Linux. So each session asks an owner first.`,
          `${label} 可以启动，但它读取文件时不会询问，而对它隐藏机密需要 Linux 上的 bubblewrap。因此每个会话都要先由所有者确认。`,
        ),
      );
    return ok(t(`${label} starts. Its sign-in is not checked.`, `${label} 可以启动。未检查它的登录状态。`));
  }, DEADLINE_SECONDS);
}
