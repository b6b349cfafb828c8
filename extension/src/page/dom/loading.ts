/** What a page writes in the place of something that has not come yet. */
export const LOADING =
  /^((loading|fetching|searching)( more| data| rows| items| results)?|please wait|laden|lädt|chargement|cargando|carregando|加载中|読み込み中)\s*(\.{2,3}|…)$/i;
