import type { Command } from "commander";
import { readFrom, type SourceOptions, withSourceOptions } from "../read-from.js";

export function register(program: Command): void {
  const command = program
    .command("mcp")
    .description("Serve issues and traces to a coding agent, read-only, over MCP on standard input and output.");
  withSourceOptions(command).action(async (options: SourceOptions) => {
    const { createMcpServer } = await import("../../mcp/server.js");
    const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
    await createMcpServer(program.version() ?? "", (work) => readFrom(options, work)).connect(
      new StdioServerTransport(),
    );
  });
}
