// The messages between the gateway and the holder of a network namespace. A reply comes with the socket that was asked for.

export interface HolderRequest {
  id: number;
  action: 'listen' | 'connect';
  host: string;
  port: number;
}

/** The first has the id 0, and gives the holder's `pid`. */
export interface HolderReply {
  id: number;
  pid?: number;
  error?: string;
}
