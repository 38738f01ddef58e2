// A Matrix client on Element's own library. It reads requests and writes answers and messages, as JSON lines.
import { webcrypto } from "node:crypto";
import { createInterface } from "node:readline";

const write = (value) => process.stdout.write(JSON.stringify(value) + "\n");
for (const level of ["log", "info", "debug", "trace", "warn"]) console[level] = () => {};
const sdk = await import("matrix-js-sdk");
const { OnlySignedDevicesIsolationMode } = await import("matrix-js-sdk/lib/crypto-api/index.js");

let client, proof, strict;
const told = new Set();
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function until(condition) {
  for (;;) {
    const value = await condition();
    if (value) return value;
    await sleep(20);
  }
}

function describe(event) {
  return {
    event: event.getId(),
    room: event.getRoomId(),
    sender: event.getSender(),
    encrypted: event.isEncrypted(),
    readable: !event.isDecryptionFailure(),
    content: { ...event.getOriginalContent(), "m.relates_to": event.getWireContent()["m.relates_to"] },
  };
}

// A key, or the news of who signed its device, can come after the message.
async function decrypted(raw, tries) {
  for (;;) {
    const event = new sdk.MatrixEvent(structuredClone(raw));
    await client.decryptEventIfNeeded(event);
    if (!event.isDecryptionFailure() || tries-- <= 0) return event;
    await sleep(200);
  }
}

async function history(room, known = new Set()) {
  const events = [];
  for (let from = null; ; ) {
    const page = await client.createMessagesRequest(room, from, known.size ? 10 : 100, "b");
    for (const raw of page.chunk) {
      if (known.has(raw.event_id)) return events.reverse();
      if (["m.room.message", "m.room.encrypted"].includes(raw.type)) events.push({ ...raw, room_id: room });
    }
    if (!page.end || !page.chunk.length) return events.reverse();
    from = page.end;
  }
}

// Read from the server, not from the library's timeline, which has gaps and moves threads and edits aside.
const unread = new Set();
async function tellNews() {
  for (;;) {
    const room = await until(() => unread.values().next().value);
    unread.delete(room);
    try {
      for (const raw of await history(room, told)) {
        if (raw.sender !== client.getUserId()) write({ message: describe(await decrypted(raw, strict ? 50 : 10)) });
        told.add(raw.event_id);
      }
    } catch (error) {
      if (error.httpStatus !== 403) unread.add(room);
      await sleep(200);
    }
  }
}

async function crossSign() {
  const crypto = client.getCrypto();
  await crypto.bootstrapCrossSigning({ setupNewCrossSigning: true, authUploadDeviceSigningKeys: (send) => send(proof) });
  await until(async () => {
    const status = await crypto.getDeviceVerificationStatus(client.getUserId(), client.getDeviceId());
    return status?.signedByOwner;
  });
}

// The library's member list can fall back to "invite" when a message and a join are sent at the same moment.
const entered = new Set();
const joined = async (room, user) => user in (await client.getJoinedRoomMembers(room)).joined;

async function ready(room) {
  await until(() => entered.has(room) && client.getRoom(room));
  if (client.getRoom(room).hasEncryptionStateEvent()) {
    await until(() => client.getCrypto().isEncryptionEnabledInRoom(room));
    client.getCrypto().prepareToEncrypt(client.getRoom(room));
  }
  unread.add(room);
  return room;
}

const aes = (counter) => ({ name: "AES-CTR", counter, length: 64 });
const base64 = (bytes) => Buffer.from(bytes).toString("base64").replace(/=+$/, "");

const actions = {
  async start({ url, user, password, crossSigned }) {
    strict = crossSigned;
    proof = { type: "m.login.password", identifier: { type: "m.id.user", user }, password };
    const login = await sdk.createClient({ baseUrl: url }).loginRequest(proof);
    client = sdk.createClient({ baseUrl: url, userId: user, accessToken: login.access_token, deviceId: login.device_id });
    await client.initRustCrypto({ useIndexedDB: false });
    if (strict) client.getCrypto().setDeviceIsolationMode(new OnlySignedDevicesIsolationMode());
    client.on("event", (event) => event.getRoomId() && unread.add(event.getRoomId()));
    client.on("sync", () => {
      for (const room of client.getRooms()) if (room.getMyMembership() === "join") entered.add(room.roomId);
    });
    client.on("Room.myMembership", (room, now) => {
      if (now !== "invite") entered[now === "join" ? "add" : "delete"](room.roomId);
    });
    await client.startClient({ pollTimeout: 10000 });
    await until(() => client.isInitialSyncComplete());
    await until(async () => (await client.downloadKeysForUsers([user])).device_keys[user]?.[login.device_id]);
    if (strict) await crossSign();
    tellNews();
    return login.device_id;
  },
  resetIdentity: crossSign,
  retryNow: () => client.retryImmediately(),
  async createRoom({ invite, encrypted, direct, alias }) {
    const encryption = { type: "m.room.encryption", state_key: "", content: { algorithm: "m.megolm.v1.aes-sha2" } };
    const options = { preset: "private_chat", invite, is_direct: direct, room_alias_name: alias ?? undefined };
    const { room_id } = await client.createRoom({ ...options, initial_state: encrypted ? [encryption] : [] });
    await until(() => invite.every((user) => client.getRoom(room_id)?.getMember(user)));
    return ready(room_id);
  },
  awaitJoin: ({ room, user }) => until(() => client.getRoom(room).getMember(user) && joined(room, user)),
  nextInvite: () =>
    until(() => client.getRooms().find((room) => room.getMyMembership() === "invite" && !entered.has(room.roomId))?.roomId),
  join: async ({ room }) => ready((await client.joinRoom(room)).roomId),
  invite: ({ room, user }) => client.invite(room, user),
  async send({ room, type, content }) {
    client.retryImmediately();
    return (await client.sendEvent(room, type, content)).event_id;
  },
  async upload({ room, text, encoding }) {
    const data = Buffer.from(text, encoding);
    if (!client.getRoom(room).hasEncryptionStateEvent()) return { url: (await client.uploadContent(data)).content_uri };
    const key = await webcrypto.subtle.generateKey({ name: "AES-CTR", length: 256 }, true, ["encrypt", "decrypt"]);
    const iv = new Uint8Array(16);
    webcrypto.getRandomValues(iv.subarray(0, 8));
    const sealed = Buffer.from(await webcrypto.subtle.encrypt(aes(iv), key, data));
    const hashes = { sha256: base64(await webcrypto.subtle.digest("SHA-256", sealed)) };
    const url = (await client.uploadContent(sealed)).content_uri;
    return { file: { v: "v2", url, iv: base64(iv), hashes, key: await webcrypto.subtle.exportKey("jwk", key) } };
  },
  async download({ content: { file, url }, encoding }) {
    const address = client.mxcUrlToHttp(file?.url ?? url, undefined, undefined, undefined, false, true, true);
    const response = await fetch(address, { headers: { Authorization: `Bearer ${client.getAccessToken()}` } });
    const data = await response.arrayBuffer();
    if (!file) return Buffer.from(data).toString(encoding);
    const key = await webcrypto.subtle.importKey("jwk", file.key, "AES-CTR", false, ["decrypt"]);
    return Buffer.from(await webcrypto.subtle.decrypt(aes(Buffer.from(file.iv, "base64")), key, data)).toString(encoding);
  },
  async timeline({ room }) {
    const messages = [];
    for (const raw of await history(room)) messages.push(describe(await decrypted(raw, 3)));
    return messages;
  },
  pushTo: ({ url }) =>
    client.setPusher({
      kind: "http",
      app_id: "org.nightbell.tests",
      pushkey: client.getDeviceId(),
      app_display_name: "Tests",
      device_display_name: "Phone",
      lang: "en",
      data: { url },
    }),
  request: ({ method, path, body }) => client.http.authedRequest(method, path, undefined, body ?? undefined),
};

// The library's background requests fail while a test has the homeserver stopped.
process.on("unhandledRejection", (error) => console.error(error));

for await (const line of createInterface({ input: process.stdin })) {
  const { id, action, ...parameters } = JSON.parse(line);
  Promise.resolve()
    .then(() => actions[action](parameters))
    .then((result) => write({ id, result: result ?? null }))
    .catch((error) => write({ id, error: String(error) }));
}
process.exit(0);
