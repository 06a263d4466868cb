// The first members of a variable, read from the kernel only while its row is expanded.
import { useEffect, useState } from "react";
import { call } from "@/shared/api/backend";
import type { Language, Page, Variable } from "@/shared/api/bindings";
import { isRefusal, messageOf } from "@/shared/api/refusal";
import { strings } from "./strings";

/** Where a value is: in a kernel's variable, at the end of the keys in `path`. */
export interface Place {
  language: Language;
  name: string;
  path: string[];
  label: string;
}

interface Members {
  items?: Variable[];
  problem?: string;
}

/** `owner` is a new object after each cell, so the members are read again, and then their own members. */
export function useMembers(session_id: string | null, place: Place, owner: Variable, count: number): Members {
  const [members, setMembers] = useState<Members>({});
  const { language, name } = place;
  const pathText = JSON.stringify(place.path);

  useEffect(() => {
    if (session_id === null) return;
    let isActive = true;
    const params = { session_id, language, name, path: JSON.parse(pathText) as string[] };
    async function read() {
      const items: Variable[] = [];
      let cursor: string | null = null;
      do {
        const page: Page<Variable> = await call("list_members", { ...params, cursor, limit: count - items.length });
        items.push(...page.items);
        cursor = page.next;
      } while (isActive && cursor !== null && items.length < count);
      return items;
    }
    read().then(
      (items) => isActive && setMembers({ items }),
      (error: unknown) => {
        if (!isActive) return;
        if (isRefusal(error, "busy")) setMembers((known) => (known.items ? known : { problem: strings.busy }));
        else setMembers({ problem: messageOf(error) });
      },
    );
    return () => {
      isActive = false;
    };
  }, [session_id, language, name, pathText, owner, count]);

  return members;
}
